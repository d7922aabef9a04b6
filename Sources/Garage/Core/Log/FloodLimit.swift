import TextKit

/// Lets only so many things through in a time. Those that it refuses count too, so a flood stays
/// shut out until it has calmed down.
package struct FloodLimit: Sendable {
  package let window: Seconds
  private let most: Int
  private var recent: [Seconds] = []

  package init(_ most: Int, within window: Seconds) {
    self.most = most
    self.window = window
  }

  /// When it was last asked.
  package var last: Seconds? { recent.last }

  package mutating func admits(at now: Seconds) -> Bool {
    recent.append(now)
    return recent.count <= most || abs(now - recent.removeFirst()) >= window
  }

  package mutating func reset() { recent = [] }
}
