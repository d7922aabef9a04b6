import TextKit

/// What a door's state sources can tell.
package enum DoorSense: Equatable, Sendable {
  /// They name the state. One reed switch at the bottom is this too: it says `open` or `closed`.
  case words
  /// Its first source is a switch at the top, and the second, if it has one, a switch at the bottom.
  case endSwitches([PayloadMap<Bool>])
  /// Its source is its position.
  case position

  /// How far a state that was sensed this way can be trusted.
  package func marks(of state: DoorState) -> DoorMarks {
    guard state.isKnown else { return [] }
    switch self {
    case .words: return []
    case .position: return .inferred
    case .endSwitches(let switches):
      if state == .open { return [] }
      if switches.count == 1 { return [.inferred, .assumed] }
      return state == .closed ? [] : .inferred
    }
  }
}

/// Where a door reports how far open it is, and in what numbers.
package struct PositionGauge: Equatable, Sendable {
  /// A door that is this close to a position is there, in percent.
  package static let tolerance: Double = 5

  package var source: Source
  package var closed: Double = 0
  package var open: Double = 100

  package init(_ source: Source) { self.source = source }

  /// From 0 (closed) to 100. Nil for a number outside the range, as some say -1 for "no reading".
  func percent(of text: String) -> Double? {
    guard let number = Double(reading: text.withoutWrapping) else { return nil }
    let percent = (number - closed) / (open - closed) * 100
    return (0...100 + Self.tolerance).contains(percent) ? min(abs(percent), 100) : nil
  }

  /// The door's own number for a position. It is whole, unless the range is as small as 0 to 1.
  func payload(for percent: Double) -> Payload {
    let steps: Double = abs(open - closed) >= 20 ? 1 : 1000
    return .text((((closed + (open - closed) * percent / 100) * steps).rounded() / steps).plainText)
  }
}
