import GarageCore
import JSON
import TextKit

/// The topics of a broker, each with its last value and its rate, in a bounded amount of memory.
package struct TopicTable {
  package struct Row {
    package let topic: String
    /// The start of the last payload.
    fileprivate var value = ""
    fileprivate var size = 0
    fileprivate var isRetained = false
    /// Live messages only.
    fileprivate var count = 0
    /// The uptime of the last live message.
    package fileprivate(set) var heard: Seconds?
  }

  package static let heading: [String] = ["TOPIC", "RATE", "LAST", "VALUE"]
  package static let longestValue: Int = 1024

  private let start: Seconds
  private var rows: [String: Row] = [:]
  private var room = 64 << 20
  /// Whether there were more topics than it has room for.
  package private(set) var isIncomplete: Bool = false

  package init(at now: Seconds) { start = now }

  package var count: Int { rows.count }

  package mutating func hear(_ message: Message, size: Int, at now: Seconds) {
    let topic = message.topic.name
    if rows[topic] == nil {
      let cost = topic.utf8.count + Self.longestValue + 128
      guard cost <= room else {
        isIncomplete = true
        return
      }
      room -= cost
    }
    var row = rows[topic] ?? Row(topic: topic)
    defer { rows[topic] = row }
    if message.isRetained {
      row.isRetained = true
      // Some brokers replay their store after a newer live message.
      if row.heard != nil { return }
    } else {
      row.count += 1
      row.heard = now
    }
    row.value = String(decoding: message.payload.prefix(Self.longestValue), as: UTF8.self)
    row.size = size
  }

  /// By name, or with the last heard first.
  package func sorted(newestFirst: Bool = false) -> [Row] {
    rows.values.sorted {
      newestFirst && $0.heard != $1.heard ? $0.heard ?? 0 > $1.heard ?? 0 : $0.topic < $1.topic
    }
  }

  /// `skipping` leaves out the first characters of the value.
  package func cells(of row: Row, skipping: Int = 0, at now: Seconds) -> [String] {
    let value = row.size > Self.longestValue ? "\(row.value)… (\(row.size) bytes)" : row.value
    return [
      row.topic.escaped, rateText(row, at: now),
      row.heard.map { "\((now - $0).ageText) ago" } ?? "retained",
      String(value.dropFirst(skipping)).escaped,
    ]
  }

  package func json(at now: Seconds) -> JSONValue {
    let topics = sorted().map { row -> JSONValue in
      [
        "topic": .string(row.topic), "value": .string(row.value), "bytes": JSONValue(row.size),
        "retained": .bool(row.isRetained), "messages": JSONValue(row.count),
        "per_minute": JSONValue((perMinute(row, at: now) * 10).rounded() / 10),
      ]
    }
    return ["topics": .array(topics), "complete": .bool(!isIncomplete)]
  }

  private func rateText(_ row: Row, at now: Seconds) -> String {
    guard row.count > 0 else { return "-" }
    let rate = perMinute(row, at: now)
    return rate >= 120
      ? "\((rate / 60).fixed(places: 0))/s" : "\(rate.fixed(places: rate < 1 ? 1 : 0))/min"
  }

  private func perMinute(_ row: Row, at now: Seconds) -> Double {
    Double(row.count) * 60 / max(1, now - start)
  }
}
