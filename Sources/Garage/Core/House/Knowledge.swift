import JSON
import TextKit

/// How a word of a device reached us.
enum Arrival: Equatable {
  /// It was published just now.
  case live
  /// A service looked it up because we asked.
  case storedReply
  /// A running watcher has just vouched for it.
  case watcher
  /// It is retained, and there is nothing to compare it with.
  case first
  /// It is retained, and we have had it before.
  case unchanged
  /// It was retained while our link was down.
  case changed
  /// It was retained after this uptime, and the broker dropped our copy.
  case missed(after: Seconds)
  /// It is retained, and may be older or newer than the last live message.
  case disputed

  /// Whether the device said it while we listened.
  var isChange: Bool {
    if case .missed = self { true } else { self == .live }
  }
}

/// What a known value rests on, from the weakest to the strongest.
enum Evidence: Comparable {
  /// A retained message, which has no age.
  case retained
  /// A retained message that fits what we heard before it.
  case confirmed
  case watcher
  case live
}

/// What we know of one thing that a device reports: its state, an availability, an obstruction or
/// its position. A saved reading is never knowledge.
enum Knowledge<Value: Equatable & Sendable>: Equatable, Sendable {
  case nothing
  case known(Value, Evidence)
  /// It held until our link, or the device, went away.
  case lapsed(Value)
  /// Nobody can tell which word is the newest. A retained one that equals this would settle it.
  case doubted(Value?)

  /// The ranking, which docs/doors.md has as a table. Nil if the word changes nothing.
  func hearing(_ word: Value, _ arrival: Arrival) -> Knowledge? {
    switch (arrival, self) {
    case (.live, _): .known(word, .live)
    case (.storedReply, _): .known(word, .retained)
    case (.missed, _): .known(word, .confirmed)
    case (.watcher, .known(_, .live)): nil
    case (.watcher, _): .known(word, .watcher)
    case (.disputed, .known(word, _)): nil
    case (.disputed, _): .doubted(nil)
    case (_, .nothing), (.first, .known(_, .retained)): .known(word, .retained)
    case (.changed, .known(_, let evidence)): evidence < .watcher ? .known(word, .retained) : nil
    case (_, .known): nil
    case (.changed, _): .known(word, .retained)
    case (_, .lapsed(word)), (_, .doubted(word?)): .known(word, .confirmed)
    case (_, .lapsed(let held)): .doubted(held)
    case (_, .doubted): nil
    }
  }

  /// Returns whether the word changed anything.
  @discardableResult
  mutating func hear(_ word: Value, _ arrival: Arrival) -> Bool {
    guard let next = hearing(word, arrival) else { return false }
    self = next
    return true
  }

  /// Takes over what another process knows. Its doubt stands, unless the retained word settles it,
  /// or a live one that `isNewer` does not overrule.
  @discardableResult
  mutating func adopt(_ theirs: Knowledge, isNewer: Bool = false) -> Bool {
    switch theirs {
    case .nothing: return false
    case .known(let word, let strength):
      // A watcher that has only the broker's store cannot overrule what was heard beside it.
      if strength < .watcher, self != .nothing, evidence ?? .watcher >= .watcher {
        return hear(word, .unchanged)
      }
      guard hear(word, .watcher) else { return false }
      if strength < .watcher { self = .known(word, strength) }
    case .lapsed, .doubted:
      guard evidence != .live || isNewer else { return false }
      let ranked = value.flatMap { theirs.hearing($0, .unchanged) } ?? theirs
      // A watcher's word may not be the retained one, so it must not pass for confirmed.
      if evidence == .watcher, ranked.evidence != nil { return false }
      self = ranked
    }
    return true
  }

  mutating func lapse() { self = asLapsed }

  var asLapsed: Knowledge { value.map(Knowledge.lapsed) ?? self }

  var value: Value? {
    if case .known(let value, _) = self { value } else { nil }
  }

  var evidence: Evidence? {
    if case .known(_, let evidence) = self { evidence } else { nil }
  }

  /// Whether a message need not even be read.
  func ignores(_ arrival: Arrival) -> Bool { arrival == .unchanged && evidence != nil }

  /// Whether `bad` may still be true, although it is not known to be.
  func fears(_ bad: Value) -> Bool {
    switch self {
    case .lapsed(bad), .doubted: true
    case .nothing, .known, .lapsed: false
    }
  }

  func map<Other>(_ convert: (Value) -> Other?) -> Knowledge<Other> {
    switch self {
    case .nothing: .nothing
    case .known(let value, let evidence): convert(value).map { .known($0, evidence) } ?? .nothing
    case .lapsed(let value): convert(value).map { .lapsed($0) } ?? .nothing
    case .doubted(let value): .doubted(value.flatMap(convert))
    }
  }
}

/// The form that a watcher hands to another process.
extension Knowledge<JSONValue> {
  init(json: JSONValue?) {
    guard let member = json?.members?.first else {
      self = .nothing
      return
    }
    self =
      switch member.key {
      case "live": .known(member.value, .live)
      case "retained": .known(member.value, .retained)
      case "confirmed": .known(member.value, .confirmed)
      case "lapsed": .lapsed(member.value)
      default: .doubted(member.value == .null ? nil : member.value)
      }
  }

  var json: JSONValue {
    switch self {
    case .nothing: .null
    case .known(let value, .retained): ["retained": value]
    case .known(let value, .confirmed): ["confirmed": value]
    case .known(let value, _): ["live": value]
    case .lapsed(let value): ["lapsed": value]
    case .doubted(let value): ["doubted": value ?? .null]
    }
  }
}
