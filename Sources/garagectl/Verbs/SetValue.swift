import CommandKit
import GarageCore

enum SetValue: Verb {
  static let command = Command(
    "set", summary: "Set a switch, slider or agent's control, and wait until it says so",
    discussion: """
      Sends one message, never retained. Exit 0 means that the device reports the value. Exit 6 \
      means that it did not within --timeout. A slider goes to its nearest step; a value outside \
      its min and max exits 2.
      """,
    operands: [
      Operand("NAME", help: "The switch, slider or agent", completion: .devices),
      Operand(
        "CONTROL", .optional, help: "An agent's control; `garagectl agent info` lists them",
        completion: .words(["on", "off", "toggle"])),
      Operand(
        "VALUE", help: "on, off or toggle for a switch; a number for a slider",
        completion: .words(["on", "off", "toggle"])),
    ],
    options: [.condition] + Option.acting,
    examples: [
      Example("garagectl set light on", "Turn the light on"),
      Example("garagectl set fan 40", "Move the fan's slider to 40"),
      Example("garagectl set clock brightness 7", "Set a control of an agent"),
    ], isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let device = try workspace.config.device(named: context.operands[0])
    let (control, value) = (
      context.operands.dropFirst().dropLast().first, context.operands.last ?? ""
    )
    if let agent = device.agent {
      let command = AgentCommand(control, value: value)
      return try context.perform(command, on: device, agent, in: workspace)
    }
    guard control == nil else {
      throw Failure(.usage, "only an agent has controls; use `set \(device.name) VALUE`")
    }
    let command = try ControlCommand(setting: value, of: device)
    return try context.perform(.control(command), on: [device], in: workspace)[0].code
  }
}
