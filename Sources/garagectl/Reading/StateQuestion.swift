import CommandKit
import GarageConfig
import GarageCore
import TextKit

/// The NAME and STATE of `is` and `wait`.
struct StateQuestion {
  static let operands = [
    Operand("NAME", help: "The device", completion: .devices),
    Operand(
      "STATE", help: "A door's state, or any other device's value",
      completion: .words(DoorState.allCases.map(\.rawValue))),
  ]

  let device: Device
  let state: String

  init(_ context: CommandContext, config: Config) throws(Failure) {
    device = try config.device(named: context.operands[0])
    state = context.operands[1].trimmed()
    guard !device.sources.isEmpty else {
      throw Failure(.noState, "\(device.name) has no state source; give it a state_topic")
    }
    // A typing mistake would otherwise be a "no" for ever.
    let states = DoorState.allCases.map(\.rawValue)
    guard device.kind != .door || states.contains(state.lowercased()) else {
      let hint = state.nearest(in: states).map { "did you mean \($0)?" } ?? "use \(states.listed())"
      throw Failure(.usage, "a door is never \(state.quoted); \(hint)")
    }
  }

  func isAnswered(by status: DeviceStatus) -> Bool {
    let actual = status.state.text
    if let number = Double(decimal: state) { return number == Double(decimal: actual) }
    return actual.lowercased() == state.lowercased()
  }
}
