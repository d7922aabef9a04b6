import TextKit

/// Commands that run here, one after another.
package struct Scene: Equatable, Sendable {
  package struct Step: Equatable, Sendable {
    package let device: Device
    package let command: DeviceCommand

    /// Reads a step, which is written as its command: `close left`, `set lamp off`.
    /// `unknown` words the failure for a name that `find` does not know.
    package init(_ text: String, find: (String) -> Device?, unknown: (String) -> Failure)
      throws(Failure)
    {
      var words = text.split(separator: " ").map(String.init)[...]
      let verb = words.popFirst()?.lowercased() ?? ""
      let value = verb == "set" ? words.popLast() : nil
      guard !words.isEmpty, verb == "set" || DoorVerb(rawValue: verb) != nil else {
        throw Failure(
          .usage, "write open, close, stop or trigger and a name, or set with a name and a value")
      }
      let name = words.joined(separator: " ")
      if verb == "set" || verb == "trigger", find(name) == nil,
        let owner = find(words.dropLast().joined(separator: " ")), owner.kind == .agent
      {
        (device, command) = (owner, .agent(AgentCommand(words.last, value: value)))
        return
      }
      guard let found = find(name) else { throw unknown(name) }
      device = found
      if let value {
        command = .control(try ControlCommand(setting: value, of: device))
      } else if let verb = DoorVerb(rawValue: verb), device.kind == .door {
        _ = try DoorCommand(verb).message(for: device)
        command = .door(DoorCommand(verb))
      } else if verb == "trigger", device.kind == .button {
        command = .control(.press)
      } else if device.kind == .scene {
        throw Failure(.usage, "a scene cannot run a scene; list its steps here")
      } else {
        throw device.refusal(of: verb)
      }
    }

    package var label: String { command.label(for: device.name) }
  }

  package var steps: [Step]

  package init(steps: [Step] = []) { self.steps = steps }

  /// The devices that the steps need, each once.
  package var devices: [Device] { steps.map(\.device).uniqued(by: \.name) }

  package var doorSteps: [Step] { steps.filter { $0.device.kind == .door } }
}
