import GarageAlerts
import GarageKeys
import SystemKit
import TextKit

/// Runs the user's own program.
struct Hook: NotifierKind {
  static let type = "command"
  static let program: (name: String, package: String)? = nil
  static let keys = [ConfigKey("command", .arguments, "For command: the program and its arguments")]
  /// The exit code by which a program asks to be run again later: `EX_TEMPFAIL`.
  private static let tryLater: Int32 = 75

  let arguments: [String]

  init(_ entry: Entry) throws(ConfigProblem) {
    guard let arguments = entry.arguments("command") else {
      throw entry.problem(nil, #"needs a command, such as ["~/bin/tell-me"]"#)
    }
    self.arguments = arguments
  }

  var destination: String { arguments.first ?? "" }
  /// A program that is run twice may move something twice.
  var mayRepeat: Bool { false }

  var caution: String? {
    let shells = ["sh", "bash", "dash", "zsh", "ksh", "fish", "ash"]
    func hasVariable(_ word: String) -> Bool {
      zip(word, word.dropFirst()).contains { (sign: Character, next: Character) in
        sign == "$" && (next.isLetter || "_{".contains(next))
      }
    }
    guard !arguments.contains(where: { shells.contains(Path.name(of: $0)) }),
      arguments.contains(where: hasVariable)
    else { return nil }
    return "its command has a $VARIABLE, but runs with no shell to expand it;"
      + " use a script, or `sh -c '...'`"
  }

  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    let notice = attempt.notice
    var launch = Launch(
      attempt.folder.resolve(command: arguments), input: notice.event.compact + "\n",
      timeout: attempt.timeout)
    launch.variables = [
      "GARAGECTL_EVENT": notice.kind.rawValue, "GARAGECTL_NAME": notice.name.escaped,
      "GARAGECTL_STATE": notice.state.escaped, "GARAGECTL_PREVIOUS": notice.previous?.escaped ?? "",
      "GARAGECTL_MESSAGE": notice.message, "GARAGECTL_PRIORITY": notice.priority.rawValue,
      "GARAGECTL_CONFIG": attempt.config,
    ]
    attempt.processes.run(launch) {
      done(DeliveryResult(of: launch, $0, mayPass: $0.ending == .exited(Self.tryLater)))
    }
  }
}

extension Notifier {
  /// A hook's program and its arguments.
  package var command: [String]? { (kind as? Hook)?.arguments }
}

extension DeliveryResult {
  /// `mayPass` says whether the program, if it failed, is worth running again.
  init(of launch: Launch, _ result: ProgramResult, mayPass: Bool) {
    let program = (launch.arguments.first ?? "").escaped
    if case .notStarted(let error) = result.ending {
      let reason = "cannot run \(program): \(error)"
      self = error.isShortage ? .deferred(reason) : .rejected(reason)
    } else if let failure = result.failure {
      let reason = "\(Path.name(of: program)) \(failure)\(result.lastWords)"
      self = mayPass ? .deferred(reason) : .rejected(reason)
    } else {
      self = .delivered
    }
  }
}
