import GarageCore
import TextKit

/// One entry of the config's rules: what a watcher does by itself, and when.
package struct Rule: Equatable, Sendable {
  package enum Trigger: Equatable, Sendable {
    /// A pattern gives several conditions, and all must hold.
    case when([Condition])
    case at(TimeOfDay)
  }

  package struct Step: Equatable, Sendable {
    package let device: Device
    package let command: DeviceCommand
    /// Steps with the same turn run side by side, as those of `close --all` do.
    let turn: Int

    package init(_ command: DeviceCommand, to device: Device, turn: Int) {
      self.command = command
      self.device = device
      self.turn = turn
    }

    package var doorVerb: DoorVerb? {
      if case .door(let command) = command { command.verb } else { nil }
    }

    /// Whether it can do harm that a state found true does not excuse, or does more if repeated.
    var needsLiveChange: Bool {
      switch command {
      case .door(let command): command.verb == .open || command.verb == .trigger
      case .control(let command): command == .press || command == .toggle
      case .agent, .scene: command.label(for: "").hasPrefix("trigger")
      }
    }
  }

  package let name: String
  package let trigger: Trigger
  package let steps: [Step]
  package var conditions: [Condition] = []
  package var window: TimeWindow?
  package var notifiers: [String] = []
  /// For how long it may be blind before that is told. Nil for ever.
  package var blindTime: Seconds?

  package init(_ name: String, _ trigger: Trigger, do steps: [Step]) {
    self.name = name
    self.trigger = trigger
    self.steps = steps
  }

  package var when: [Condition] { if case .when(let all) = trigger { all } else { [] } }

  /// All that it asks about or commands, each once.
  package var devices: [Device] {
    let all: [Device] = (when + conditions).map(\.device) + steps.map(\.device)
    return all.uniqued(by: \.name)
  }

  var closedDoors: [Device] { steps.filter { $0.doorVerb == .close }.map(\.device) }

  var needsLiveChange: Bool { steps.contains(where: \.needsLiveChange) }

  /// Whether each message that fits sets it off, as a doorbell's does.
  var isPerMessage: Bool { when.contains { $0.device.sensor?.isEvent == true } }

  /// What sets it off, whatever its devices are called.
  var triggerKey: String {
    if case .at(let time) = trigger { return time.text }
    return when.flatMap { $0.device.sourcePlaces + [$0.claim] }.joined(separator: "\n")
  }

  /// What it does, likewise.
  var stepsKey: String {
    steps.map { "\($0.turn) \($0.command.label(for: ""))" }.joined(separator: "\n")
  }

  /// The rule in plain words.
  package var sentence: String {
    let lead =
      if case .at(let time) = trigger { "Each day at \(time.text)" } else {
        "When " + when.map(\.clause).listed(conjunction: "and")
      }
    let hours = window.map { ", between \($0.start.text) and \($0.end.text)" } ?? ""
    let provisos = conditions.map(\.clause).listed(conjunction: "and")
    let turns = Dictionary(grouping: steps, by: \.turn).sorted { $0.key < $1.key }.map {
      $0.value[0].command.label(for: $0.value.map(\.device.name).listed(conjunction: "and"))
    }
    return lead + hours + (conditions.isEmpty ? "" : ", if \(provisos)")
      + ": \(turns.joined(separator: ", then "))."
  }
}

extension Condition {
  /// `left has been open for 15 min`.
  var clause: String { "\(device.name) \(duration == nil ? "is" : "has been") \(claim)" }
}
