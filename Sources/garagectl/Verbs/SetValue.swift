import CommandKit
import GarageCore
import GarageRuntime

enum SetValue: Verb {
  static let command = Command(
    "set", summary: "Set a switch or slider, and wait until it says so",
    discussion: """
      Sends one message, never retained. Exit 0 means that the device reports the value. Exit 6 \
      means that it did not within --timeout. A slider goes to its nearest step; a value outside \
      its min and max exits 2.
      """,
    operands: [
      Operand("NAME", help: "The switch or slider", completion: .devices),
      Operand(
        "VALUE", help: "on, off or toggle for a switch; a number for a slider",
        completion: .words(["on", "off", "toggle"])),
    ],
    options: [.noWait, .dryRun, .timeout],
    examples: [
      Example("garagectl set light on", "Turn the light on"),
      Example("garagectl set fan 40", "Move the fan's slider to 40"),
    ])

  static func run(_ call: Call) throws(Failure) -> ExitCode {
    let context = try call.context()
    let device = try context.config.device(named: call.operands[0])
    let order = try ControlOrder(setting: call.operands[1], of: device)
    return try ControlCommand(call, in: context).run(order, on: device)
  }
}
