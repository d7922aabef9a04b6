import CommandKit
import GarageConfig
import GarageCore
import GarageRuntime
import Platform
import TextKit

/// What `open`, `close`, `stop` and `trigger` share.
enum DoorVerbs {
  static let doors = Operand(
    "DOOR", .many, help: "The doors; may be left out when there is one", completion: .doors)
  static let options: [Option] = [.condition, .allDoors, .force] + Option.acting

  /// Runs `open`, `close` or `stop` on the doors that the command line names.
  static func run(_ command: DoorCommand, _ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let doors = try chosenDoors(for: command, context, in: workspace)
    return try run(command, on: doors, context, in: workspace).map(\.code).max() ?? .done
  }

  /// On a terminal, a door whose own hardware could not be reached is offered another try.
  static func run(
    _ command: DoorCommand, on doors: [Device], _ context: CommandContext, in workspace: Workspace
  )
    throws(Failure) -> [CommandResult]
  {
    var command = command
    command.isForced = context.has(.force) && command.verb != .stop
    while true {
      let results = try context.perform(.door(command), on: doors, in: workspace)
      guard doors.count == 1, doors[0].links != [.broker], results[0].code == .unreachable,
        context.mayOfferRetry, Prompt.confirm("Try again?", default: false)
      else { return results }
    }
  }

  private static func chosenDoors(
    for command: DoorCommand, _ context: CommandContext, in workspace: Workspace
  )
    throws(Failure) -> [Device]
  {
    let (config, verb) = (workspace.config, command.verb.rawValue)
    guard context.operands.isEmpty else {
      guard !context.has(.allDoors) else { throw Failure(.usage, "give names or --all, not both") }
      return try config.devices(named: context.operands)
    }
    let doors = config.doors
    guard !doors.isEmpty else {
      throw Failure(.usage, "the config has no doors; add one with `garagectl add door NAME`")
    }
    guard context.has(.allDoors) || doors.count == 1 else {
      let names = doors.map(\.name).listedBriefly(conjunction: "or")
      throw Failure(.usage, "say which door to \(verb): \(names)")
    }
    return doors
  }
}

extension Option {
  static let allDoors = Option(
    "all", help: "Every door. One that cannot take the command fails it, unless it is already there"
  ).risky()
  static let force = Option(
    "force",
    help: "Send open or close even without a known state, past an obstruction, after failed closes,"
      + " from midway or without the lease. Use it only when you can see the door"
  ).risky()
}
