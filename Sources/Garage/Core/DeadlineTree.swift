import TextKit

/// A fixed number of deadlines, in which changing one and finding the first take logarithmic time.
package struct DeadlineTree {
  private let leaves: Int
  /// Node `n` holds the earlier of nodes `2n` and `2n + 1`. The deadlines are the second half.
  private var nodes: [Seconds]

  package init(count: Int = 0) {
    var leaves = 1
    while leaves < count { leaves *= 2 }
    self.leaves = leaves
    nodes = Array(repeating: .infinity, count: 2 * leaves)
  }

  package var first: Seconds { nodes[1] }

  package mutating func set(_ index: Int, to deadline: Seconds) {
    var node = leaves + index
    nodes[node] = deadline
    while node > 1 {
      node /= 2
      nodes[node] = min(nodes[2 * node], nodes[2 * node + 1])
    }
  }

  /// The indexes whose deadlines have come, in ascending order.
  package func due(at now: Seconds) -> [Int] { due(at: now, under: 1) }

  private func due(at now: Seconds, under node: Int) -> [Int] {
    guard nodes[node] <= now else { return [] }
    if node >= leaves { return [node - leaves] }
    return due(at: now, under: 2 * node) + due(at: now, under: 2 * node + 1)
  }
}
