import JSON
import Template
import TextKit

/// What a broker carried while somebody moved a door, kept in a bounded amount of memory.
package struct Recording: Sendable {
  package enum Phase: Sendable {
    /// Before the user has said where the door is.
    case unknown
    case closed, opening, open, closing
  }

  struct Period: Sendable {
    let phase: Phase
    let start: Seconds
  }

  struct Sample: Sendable {
    /// An index of `periods`.
    let period: Int
    let time: Seconds
    let text: String
  }

  /// All that is kept of one topic.
  struct Channel: Sendable {
    /// Its last payload from before the door was known to be closed.
    var initial: [UInt8]?
    var isRetained = false
    /// The first few whole payloads of each period.
    var messages: [Sample] = []
    /// The changes of each value in its payloads. A bare payload has the empty path.
    var values: [[JSONStep]: [Sample]] = [:]
  }

  private static let longestPayload = 8192
  private static let longestValue = 64
  static let longestCommand = 512
  private static let messagesPerPeriod = 2
  private static let samplesPerPeriod = 32
  private static let valuesPerPayload = 200

  private(set) var periods: [Period]
  private(set) var channels: [String: Channel] = [:]
  /// Whether something was left out for want of room.
  package private(set) var isIncomplete: Bool = false
  /// Some of the topics on which a message was too large to keep whole, while the door was moved.
  package private(set) var cutTopics: Set<String> = []
  /// The bytes that this period may still take. Each has its own, so that a large store of retained
  /// messages cannot crowd out the door.
  private var room = 16 << 20

  package init(at now: Seconds) { periods = [Period(phase: .unknown, start: now)] }

  package mutating func begin(_ phase: Phase, at now: Seconds) {
    periods.append(Period(phase: phase, start: now))
    room = 4 << 20
  }

  /// Forgets the moves, and keeps what each topic said last. The door is closed.
  package mutating func startOver(at now: Seconds) {
    channels = channels.mapValues { channel in
      var channel = channel
      channel.messages = []
      channel.values = channel.values.mapValues { samples in
        samples.suffix(1).map { Sample(period: 0, time: now, text: $0.text) }
      }
      return channel
    }
    periods = [Period(phase: .unknown, start: now)]
    begin(.closed, at: now)
  }

  package mutating func miss(topic: String) {
    if periods.count > 1, cutTopics.count < 20 { cutTopics.insert(topic) }
  }

  package mutating func hear(topic: String, payload: [UInt8], isRetained: Bool, at now: Seconds) {
    if payload.count > Self.longestPayload || Self.isCut(payload) { miss(topic: topic) }
    guard (1...Self.longestPayload) ~= payload.count,
      channels[topic] != nil || reserve(topic.utf8.count + 128)
    else { return }
    // Taken out of the dictionary, so that it changes in place.
    var channel = channels.removeValue(forKey: topic) ?? Channel()
    defer { channels[topic] = channel }
    channel.isRetained = channel.isRetained || isRetained
    if isRetained || periods.count == 1 {
      let growth = payload.count - (channel.initial?.count ?? 0)
      if channel.values.isEmpty, reserve(growth) { channel.initial = payload }
      return
    }
    if channel.values.isEmpty, let initial = channel.initial {
      note(initial, period: 0, at: periods[0].start, in: &channel)
    }
    let period = periods.count - 1
    let text = String(decoding: payload.prefix(Self.longestCommand + 1), as: UTF8.self)
    if channel.messages.count(where: { $0.period == period }) < Self.messagesPerPeriod,
      reserve(text.utf8.count + 64)
    {
      channel.messages.append(Sample(period: period, time: now, text: text))
    }
    note(payload, period: period, at: now, in: &channel)
  }

  private mutating func note(
    _ payload: [UInt8], period: Int, at now: Seconds, in channel: inout Channel
  ) {
    for (path, text) in Self.values(in: payload) where text.utf8.count <= Self.longestValue {
      guard channel.values[path]?.last?.text != text,
        channel.values[path] != nil || reserve(path.reduce(128) { $0 + 32 + $1.text.utf8.count })
      else { continue }
      var samples = channel.values.removeValue(forKey: path) ?? []
      let earlier = samples.firstIndex { $0.period == period } ?? samples.count
      if samples.count - earlier == Self.samplesPerPeriod {
        // A fast sensor keeps its course, at half the detail.
        samples = samples.enumerated().filter { $0.0 < earlier || ($0.0 - earlier) % 2 == 0 }
          .map(\.element)
        room += Self.samplesPerPeriod / 2 * Self.longestValue
      }
      if reserve(Self.longestValue) {
        samples.append(Sample(period: period, time: now, text: text))
      }
      channel.values[path] = samples
    }
  }

  private mutating func reserve(_ bytes: Int) -> Bool {
    guard bytes <= room else {
      isIncomplete = true
      return false
    }
    room -= bytes
    return true
  }

  /// Whether it has more values than are searched.
  private static func isCut(_ payload: [UInt8]) -> Bool {
    payload.count { $0 == UInt8(ascii: ",") } >= valuesPerPayload
  }

  /// The plain values of a payload, by their paths. Readings that failed are left out.
  static func values(in payload: [UInt8]) -> [(path: [JSONStep], text: String)] {
    guard let whole = String(validating: payload, as: UTF8.self)?.trimmed({ $0.value <= 0x20 })
    else { return [] }
    var found: [(path: [JSONStep], text: String)] = []
    func visit(_ value: JSONValue, at path: [JSONStep]) {
      guard found.count < valuesPerPayload, path.count <= 6 else { return }
      if let text = value.scalarText { found.append((path, text)) }
      for member in value.members ?? [] { visit(member.value, at: path + [.key(member.key)]) }
      for (index, item) in (value.array ?? []).enumerated() {
        visit(item, at: path + [.index(index)])
      }
    }
    if whole.first == "{" || whole.first == "[",
      let json = try? JSONValue(parsing: Array(whole.utf8))
    {
      visit(json, at: [])
    } else {
      found = [([], whole)]
    }
    return found.filter { !$0.text.isEmpty && !$0.text.isFailedReading }
  }
}

extension JSONStep {
  var text: String {
    switch self {
    case .key(let key): key
    case .index(let index): String(index)
    }
  }
}
