import CommandKit
import GarageCore
import GarageRuntime
import Platform

enum Trigger: Verb {
  private static let again = Option(
    "again", help: "Press a moving door, as its remote would, at least 2 s after the last press"
  ).risky()
  private static let force = Option(
    Option.force.name, help: "Press a door that was last heard offline, or without the lease"
  ).risky()
  private static let yes = Option(
    Option.yes.name, help: "Run an agent's action that wipes its settings, without asking"
  ).risky()

  static let command = Command(
    "trigger", summary: "Press a button, run a scene, or press a door's button once",
    discussion: """
      A button gets one message, and has nothing to confirm. A scene runs its steps in turn, \
      reports each, and exits with the highest of their codes.

      For a door it is one press of its payload_toggle or relay, with no target: the door goes \
      whichever way it would for its remote. Exit 0 means that the broker or relay has the press, \
      not that the door moved. Prefer open and close for a door that reports its state.
      """,
    operands: [
      Operand("NAME", help: "The button, scene, agent or door", completion: .devices),
      Operand("ACTION", .optional, help: "An agent's action; `garagectl agent info` lists them"),
    ],
    options: [again, .condition, force, yes] + Option.acting,
    examples: [
      Example("garagectl trigger gate", "Press the gate's button"),
      Example("garagectl trigger night", "Run the scene named night"),
      Example("garagectl trigger clock reboot", "Have an agent restart its device"),
    ], isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let device = try workspace.config.device(named: context.operands[0])
    let action = context.operands.dropFirst().first
    guard device.kind == .agent || (action == nil && !context.has(.yes)) else {
      throw Failure(.usage, "an action and --yes are only for an agent")
    }
    if device.kind == .door { return try press(device, context, in: workspace) }
    guard !context.has(again), !context.has(.force) else {
      throw Failure(
        .usage, "--again and --force are not for \(device.kind.withArticle); leave them out")
    }
    switch device.role {
    case .agent(let agent):
      return try context.perform(AgentCommand(action), on: device, agent, in: workspace)
    case .button: return try context.perform(.control(.press), on: [device], in: workspace)[0].code
    case .scene: return try context.perform(.scene, on: [device], in: workspace)[0].code
    default: throw device.refusal(of: "trigger")
    }
  }

  private static func press(_ door: Device, _ context: CommandContext, in workspace: Workspace)
    throws(Failure)
    -> ExitCode
  {
    var command = DoorCommand(.trigger)
    command.pressesAgain = context.has(again)
    let result = try DoorVerbs.run(command, on: [door], context, in: workspace)[0]
    guard result.outcome?.isRefusedForMoving == true, !command.pressesAgain,
      context.mayOfferRetry, Prompt.confirm("Press it anyway?", default: false)
    else { return result.code }
    command.pressesAgain = true
    return try DoorVerbs.run(command, on: [door], context, in: workspace)[0].code
  }
}
