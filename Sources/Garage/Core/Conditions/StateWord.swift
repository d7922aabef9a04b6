import TextKit

/// A state as somebody typed it, checked against what the device can say. A typing mistake would
/// otherwise be a "no" for ever.
package struct StateWord: Equatable, Sendable {
  /// A sensor shows what its `map` lacks as it comes, so such a word may still be right.
  package enum Doubt: Equatable, Sendable {
    case nearMiss(of: String)
    case unlisted
  }

  package static let obstructed: String = "obstructed"
  package static let stuck: String = "stuck"
  package static let assumedClosed: String = "assumed-closed"
  private static let troubles = [obstructed, stuck, assumedClosed]
  private static let absences = [DeviceState.unknown, .offline, .waiting].map(\.text)

  package private(set) var text: String
  package private(set) var doubt: Doubt?
  /// Whether it is a door's `obstructed`, `stuck` or `assumed-closed`, which come on top of its
  /// state.
  package let isTrouble: Bool

  package init(_ typed: String, of device: Device) throws(Failure) {
    text = typed.trimmed()
    let lower = text.lowercased()
    isTrouble = device.kind == .door && Self.troubles.contains(lower)
    let words = device.stateWords
    if let word = (words + Self.absences).first(where: { $0.lowercased() == lower }) {
      text = word
    } else if device.kind != .door, text.isUnavailable {
      text = DeviceState.unknown.text
    } else if device.kind != .door, let word = device.value(of: text)?.text, words.contains(word) {
      text = word
    } else if device.sensor != nil, device.sensor?.binary == nil {
      guard !words.isEmpty, Double(decimal: text) == nil else { return }
      doubt = text.nearest(in: words).map(Doubt.nearMiss) ?? .unlisted
    } else if isTrouble, lower == Self.assumedClosed {
      text = lower
    } else if isTrouble {
      let cause = lower == Self.stuck ? "it reports no movement" : "it has no obstruction_topic"
      throw Failure(.usage, "\(device.name) is never \(lower), as \(cause)")
    } else if !words.isEmpty {
      let hint = text.nearest(in: words).map { "did you mean \($0)?" } ?? "use \(words.listed())"
      let subject = device.kind == .door ? "a door" : device.name
      throw Failure(.usage, "\(subject) is never \(text.quoted); \(hint)")
    }
  }

  /// For a word that has been checked before.
  package init(checked word: String, of device: Device) {
    text = word
    isTrouble = device.kind == .door && Self.troubles.contains(word)
  }

  /// What is doubtful about it, and the way out.
  package func complaint(about device: Device) -> String? {
    let lead = "the map of \(device.name) has no word \(text.quoted)"
    return switch doubt {
    case .nearMiss(let word): "\(lead); did you mean \(word.escaped)? If not, add it to the map"
    case .unlisted: "\(lead), so that holds only if the device sends just that"
    case nil: nil
    }
  }

  /// The one meaning of a word, for questions, commands and alerts.
  package func describes(_ status: DeviceStatus) -> Bool {
    if status.device.kind == .door, text == DoorState.open.rawValue {
      return [.open, .stopped].contains(status.doorState)
        || (status.doorState.isMoving && status.isStuck)
    }
    guard isTrouble else { return status.state.value?.matches(text) ?? (status.state.text == text) }
    return switch text {
    case Self.stuck: status.isStuck
    case Self.obstructed: status.isObstructed
    default: status.isOnlyAssumedClosed
    }
  }
}

extension Device {
  /// The words that its state can be, as far as the config names them.
  fileprivate var stateWords: [String] {
    switch role {
    case .door(let door):
      DoorState.allCases.map(\.rawValue) + (door.obstructions.isEmpty ? [] : [StateWord.obstructed])
        + (door.sense == .words ? [StateWord.stuck] : [])
    case .switch: ["on", "off"]
    case .sensor(let sensor):
      sensor.levels.map { [$0.on, $0.off] } ?? sensor.words.entries.map(\.meaning)
    default: []
    }
  }
}
