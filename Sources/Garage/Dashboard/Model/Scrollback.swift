import GarageCore

/// The latest lines of a pane. Once scrolled back, the view stays put as more arrive.
struct Scrollback<Element> {
  private let capacity: Int
  private(set) var items: [Element] = []
  /// How many lines are below the view.
  private(set) var offset = 0

  init(capacity: Int) { self.capacity = capacity }

  /// The lines down to the bottom of the view.
  var above: ArraySlice<Element> { items.dropLast(offset) }

  mutating func append(_ item: Element) {
    // Trimming in bulk keeps a flood cheap.
    if items.count >= 2 * capacity { items.removeFirst(capacity) }
    items.append(item)
    if offset > 0 { scroll(back: 1) }
  }

  mutating func scroll(back distance: Int, keeping height: Int = 1) {
    offset = max(0, min(offset + distance, items.count - height))
  }
}

extension Scrollback where Element: Equatable {
  mutating func replace(with lines: [Element]) {
    let bottom = offset > 0 ? above.last.flatMap(lines.lastIndex) : nil
    items = lines
    offset = bottom.map { lines.count - 1 - $0 } ?? 0
  }
}

/// An MQTT message, as much of it as the pane can show.
package struct MessageRecord {
  enum Kind {
    case received, retained, sent
  }

  private static let longestPayload = 300

  let kind: Kind
  let topic: String
  let payload: [UInt8]
  let time: Instant

  package init(received message: Message, at now: Instant) {
    (kind, topic, time) = (message.isRetained ? .retained : .received, message.topic.name, now)
    let isShort = message.payload.count <= Self.longestPayload
    payload = isShort ? message.payload : Array(message.payload.prefix(Self.longestPayload))
  }

  package init(sent publication: Publication, at now: Instant) {
    (kind, topic, time) = (.sent, publication.topic.name, now)
    payload = Array(publication.payload.text.utf8.prefix(Self.longestPayload))
  }
}
