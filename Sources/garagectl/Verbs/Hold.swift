import CommandKit
import GarageCore
import GarageLease
import GarageRuntime
import GarageViews
import JSON
import Platform
import TextKit

enum HoldVerb: Verb {
  static let command = Command(
    "hold", summary: "Keep every rule off a door",
    discussion: """
      It calls off a rule's warning, outlives a restart, and reaches other machines through the \
      broker. Your own commands ignore it. Exit 4 means that it is saved here, but that no watcher \
      runs here and the broker could not be told.
      """,
    operands: [
      Operand("DOOR", help: "The door", completion: .doors),
      Operand("D", .optional, help: "How long, or off; until it has next been closed if left out"),
    ],
    options: [.quiet, .timeout],
    examples: [
      Example("garagectl hold left 2h", "Work in the garage in peace"),
      Example("garagectl hold left", "Until you have closed it yourself"),
      Example("garagectl hold left off", "Let the rules close it again"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let door = try workspace.config.device(named: context.operands[0])
    let term = try term(context.operands.dropFirst().first)
    let (id, timeout) = (workspace.system.crypto.randomID(), try context.timeout(for: []))
    var message = try workspace.hold(door, term, id: id, by: HookMark.current.map { _ in "a hook" })
    let session = context.session(workspace)
    let runtime = session.runtime([door], for: .command)
    let obstacle: LeaseClient.State? = context.loop.wait { done in
      runtime.share(term, id: id, of: door, deadline: context.start + timeout, done: done)
    }
    session.shutDown(runtime)
    var code = ExitCode.done
    switch obstacle {
    case .denied(let cause)?:
      workspace.diagnostics.warn("other machines cannot hear of it: \(cause.text)")
    case .down(let failure)? where workspace.hasWatcher:
      workspace.diagnostics.warn("the watcher will tell other machines later: \(failure.message)")
    case .down(let failure)?:
      (code, message) = (.unreachable, "\(message), but only on this machine: \(failure.message)")
    case nil where workspace.config.rules.isEmpty && workspace.config.broker?.lease ?? .off == .off:
      workspace.diagnostics.warn(
        "this config has no rules, and without the lease no other machine hears of a hold")
    default: break
    }
    if code != .done {
      complain(message)
    } else if context.announces {
      Console.output.line(message)
    }
    if context.has(.json) {
      let hold = TimeFormatter.current.json(hold: workspace.holds[door.name])
      let own = [JSONMember("name", .string(door.name)), JSONMember("hold", hold)]
      Console.output.line(JSONValue.object(code.json(message) + own).compact)
    }
    return code
  }

  private static func term(_ text: String?) throws(Failure) -> HoldTerm {
    guard let text else { return .untilClosed }
    guard let length = text.trimmed().lowercased() == "off" ? 0 : Seconds(duration: text) else {
      throw Failure(.usage, "a hold cannot last \(text.quoted); \(Seconds.durationAdvice), or off")
    }
    return length > 0 ? .lasting(length) : .off
  }
}
