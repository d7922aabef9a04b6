import GarageCore
import TextKit

/// How much a piece of news matters.
package enum Tone: Comparable, Sendable {
  case plain, good, warning, bad
}

/// The few latest pieces of news. Good news fades; bad news stays until it is dismissed.
struct Notices {
  struct Item {
    let text: String
    /// Later news of the same subject takes its place.
    let subject: String
    let tone: Tone
    let time: Instant
    let end: Seconds
  }

  private var items: [Item] = []

  func current(at now: Instant) -> [Item] { items.filter { $0.end > now.uptime } }

  mutating func add(
    _ text: String, _ tone: Tone, about subject: String? = nil, isLasting: Bool = false,
    at now: Instant
  ) {
    let subject = subject ?? text
    items = current(at: now).filter { $0.subject != subject && $0.tone >= .warning }
    // A flood of warnings must not push a failure out.
    if items.count == 3, let least = items.indices.min(by: { items[$0].tone < items[$1].tone }) {
      items.remove(at: least)
    }
    let life: Seconds = isLasting || tone == .bad ? .infinity : tone == .warning ? 20 : 6
    items.append(
      Item(
        text: text.clipped(to: 400), subject: subject, tone: tone, time: now, end: now.uptime + life
      ))
  }

  mutating func dismiss() { items = [] }
}
