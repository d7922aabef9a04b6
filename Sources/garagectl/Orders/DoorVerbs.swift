import CommandKit
import GarageConfig
import GarageCore
import GarageRuntime
import Platform
import TextKit

/// What `open`, `close`, `stop` and `trigger` share: they differ only in their order.
struct DoorVerbs {
  static let doors = Operand(
    "DOOR", .many, help: "The doors; may be left out when there is one", completion: .doors)
  static let options: [Option] = [.allDoors, .force, .noWait, .dryRun, .timeout]

  private let context: CommandContext
  private let workspace: Workspace
  var order: DoorCommand

  init(_ verb: DoorVerb, _ context: CommandContext, in workspace: Workspace) {
    self.context = context
    self.workspace = workspace
    order = DoorCommand(verb)
    order.isForced = context.has(.force)
    order.waits = !context.has(.noWait)
    order.isDryRun = context.has(.dryRun)
  }

  /// Runs `open`, `close` or `stop` on the doors that the command line names.
  static func run(_ verb: DoorVerb, _ context: CommandContext) throws(Failure) -> ExitCode {
    let command = DoorVerbs(verb, context, in: try context.workspace())
    return try command.run(on: try command.chosenDoors(), report: show).map(\.code).max() ?? .done
  }

  static func show(_ result: CommandResult) {
    if result.code == .done {
      Console.output.line(result.message)
    } else {
      complain(result.message)
    }
  }

  /// Moves the doors side by side, and reports each as it ends. On a terminal, a door whose
  /// Bricklet could not be reached is offered another try.
  func run(on doors: [Device], report: @escaping (CommandResult) -> Void) throws(Failure)
    -> [CommandResult]
  {
    while true {
      let results = try attempt(on: doors, report: report)
      guard doors.count == 1, doors[0].links != [.broker], results[0].code == .unreachable,
        Prompt.isPossible, Prompt.confirm("Try again?", default: false)
      else { return results }
    }
  }

  private func attempt(on doors: [Device], report: @escaping (CommandResult) -> Void)
    throws(Failure)
    -> [CommandResult]
  {
    let deadline = Clock.uptime + (try context.timeout(for: doors))
    let errand = Errand(on: doors, in: workspace)
    var runners: [DoorRunner] = []
    for door in doors {
      runners.append(try DoorRunner(order, for: door, on: errand.monitor, deadline: deadline))
    }
    return errand.run(runners, deadline: deadline, report: report)
  }

  private func chosenDoors() throws(Failure) -> [Device] {
    let (config, verb) = (workspace.config, order.verb.rawValue)
    guard context.operands.isEmpty else {
      guard !context.has(.allDoors) else { throw Failure(.usage, "give names or --all, not both") }
      return try config.devices(named: context.operands)
    }
    let doors = config.doors
    guard !doors.isEmpty else {
      throw Failure(.usage, "the config has no doors; add one with `garagectl add door NAME`")
    }
    guard context.has(.allDoors) || doors.count == 1 else {
      let names = doors.prefix(8).map(\.name).listed()
      throw Failure(.usage, "say which door to \(verb) (\(names)), or use --all")
    }
    // One door that can only be watched must not keep --all from the others.
    let able = doors.filter { (try? order.publication(for: $0)) != nil }
    guard !able.isEmpty else { return doors }
    for door in doors {
      do { _ = try order.publication(for: door) } catch {
        workspace.warn("left out: \(error.message)")
      }
    }
    return able
  }
}

extension Option {
  static let allDoors = Option("all", help: "Every door that can take the command")
  static let force = Option(
    "force",
    help: "Send open or close even without a known state, past an obstruction, after failed closes"
      + " or from midway. Use it only when you can see the door")
  static let noWait = Option("no-wait", help: "End once the command is sent, without confirmation")
  static let dryRun = Option("dry-run", help: "Say what would be sent, and send nothing")
}
