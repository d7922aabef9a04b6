import TextKit

/// Anything that a device or scene can be asked to do.
package enum DeviceCommand: Equatable, Sendable {
  case door(DoorCommand)
  case control(ControlCommand)
  case agent(AgentCommand)
  case scene

  /// The command as it would be typed.
  package func label(for name: String) -> String {
    switch self {
    case .door(let door): "\(door.verb.rawValue) \(name)\(door.flags)"
    case .control(let command): command.label(for: name)
    case .agent(let command): command.label(for: name)
    case .scene: "trigger \(name)"
    }
  }
}

/// The flags that every command takes. A scene passes them on to its steps.
package struct CommandOptions: Equatable, Sendable {
  /// How long the state may take to learn, and then how long a control may take to confirm.
  package var timeout: Seconds
  package var waits: Bool = true
  package var isDryRun: Bool = false
  /// All must be true, or nothing is sent. The monitor must have their devices.
  package var conditions: [Condition] = []

  package init(timeout: Seconds) { self.timeout = timeout }

  /// The devices that must be listened to, each once.
  package func devices(toCommand targets: [Device]) -> [Device] {
    let all: [Device] = targets.flatMap { $0.scene?.devices ?? [$0] } + conditions.map(\.device)
    return all.uniqued(by: \.name)
  }
}

/// One command to one device, and who gave it.
package struct CommandRequest: Equatable, Sendable {
  package enum Initiator: Equatable, Sendable {
    case commandLine, dashboard, scene
    case rule(String)
    case hub
  }

  package let command: DeviceCommand
  package let device: Device
  package let options: CommandOptions
  package let initiator: Initiator

  package init(
    _ command: DeviceCommand, to device: Device, _ options: CommandOptions, by initiator: Initiator
  ) {
    self.command = command
    self.device = device
    self.options = options
    self.initiator = initiator
  }

  package var label: String { command.label(for: device.name) }
}

package enum CommandStage: Equatable, Sendable {
  case started
  /// The warning before a close has gone out.
  case warned
  /// A door's command has gone out.
  case pressed(Publication)
  case ended(CommandResult)
  /// It ended because a later command to the same control took its place.
  case superseded
}

/// How a command ended.
package struct CommandResult: Equatable, Sendable {
  package let code: ExitCode
  package var message: String
  /// What a door's rules made of it, if they could be asked.
  package var outcome: DoorOutcome?
  /// Whether this command itself pressed a door.
  package var hasPressed: Bool = false

  package init(_ code: ExitCode, _ message: String) {
    self.code = code
    self.message = message
  }
}
