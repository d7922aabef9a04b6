import JSON
import TextKit

/// The states that a device has had while it was known without a break: enough to tell for how long
/// a condition has held.
package struct StatePast: Equatable, Sendable {
  private struct Entry: Equatable {
    let text: String
    let number: Double?
    /// The uptime at which the device left it.
    let until: Seconds

    init(_ text: String, until: Seconds) {
      self.text = text
      number = Double(reading: text)
      self.until = until
    }
  }

  private static let capacity = 64

  /// The uptime from which nothing is missing.
  private var start: Seconds
  private(set) var current: String
  /// The oldest first.
  private var entries: [Entry] = []

  init(_ value: StateValue, at now: Seconds) {
    start = now
    current = value.text
  }

  mutating func note(_ value: StateValue, at now: Seconds) {
    let text = value.text
    guard text != current else { return }
    entries.append(Entry(current, until: now))
    current = text
    if entries.count == 2 * Self.capacity { prune() }
  }

  /// Since when each state has passed `test`. It is exact if the one before was seen to fail it.
  func run(while test: (StateValue) -> Bool) -> (start: Seconds, isExact: Bool)? {
    guard test(.text(current)) else { return nil }
    return entries.last { !test(.text($0.text)) }.map { ($0.until, true) } ?? (start, false)
  }

  /// Only a word's last time matters, and only a number that no later one has passed.
  private mutating func prune() {
    var (words, lowest, highest) = (Set<String>(), Double.infinity, -Double.infinity)
    entries = entries.reversed().filter { entry in
      guard let number = entry.number else { return words.insert(entry.text).inserted }
      defer { (lowest, highest) = (min(lowest, number), max(highest, number)) }
      return number < lowest || number > highest
    }.reversed()
    guard let lost = entries.dropLast(Self.capacity).last else { return }
    (start, entries) = (lost.until, entries.suffix(Self.capacity))
  }
}

/// The form that a watcher hands to another process of the same boot.
extension StatePast {
  package init?(json: JSONValue?) {
    guard let start = json?["start"]?.double, let current = json?["current"]?.string else {
      return nil
    }
    self.start = start
    self.current = current
    entries = (json?["left"]?.array ?? []).compactMap { pair in
      pair[0]?.string.flatMap { text in pair[1]?.double.map { Entry(text, until: $0) } }
    }
  }

  package var json: JSONValue {
    [
      "start": JSONValue(start), "current": .string(current),
      "left": .array(entries.map { [.string($0.text), JSONValue($0.until)] }),
    ]
  }
}
