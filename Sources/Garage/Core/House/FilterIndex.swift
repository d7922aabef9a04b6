/// Finds the MQTT filters that match a topic, at a cost that does not grow with their number.
package struct FilterIndex<Value> {
  private struct Node {
    var children: [Substring: Int] = [:]
    var values: [Value] = []
  }

  private var exact: [String: [Value]] = [:]
  /// A tree of the levels of the filters that have a wildcard. The first is its root.
  private var nodes = [Node()]

  package init() {}

  package mutating func add(_ value: Value, for filter: String) {
    guard filter.utf8.contains(where: { $0 == UInt8(ascii: "+") || $0 == UInt8(ascii: "#") }) else {
      return exact[filter, default: []].append(value)
    }
    var place = 0
    for level in Self.levels(of: filter) {
      if nodes[place].children[level] == nil {
        nodes[place].children[level] = nodes.count
        nodes.append(Node())
      }
      place = nodes[place].children[level] ?? 0
    }
    nodes[place].values.append(value)
  }

  package func values(matching topic: String) -> [Value] {
    var found = exact.isEmpty ? [] : exact[topic] ?? []
    guard nodes.count > 1 else { return found }
    var places = [0]
    // A wildcard in the first level does not match a broker's own topics.
    var takesWildcards = !topic.hasPrefix("$")
    for level in Self.levels(of: topic) {
      if takesWildcards { found += values(under: "#", of: places) }
      let keys = takesWildcards && level != "+" ? [level, "+"] : [level]
      places = places.flatMap { place in keys.compactMap { nodes[place].children[$0] } }
      if places.isEmpty { return found }
      takesWildcards = true
    }
    return found + places.flatMap { nodes[$0].values } + values(under: "#", of: places)
  }

  private func values(under level: Substring, of places: [Int]) -> [Value] {
    places.compactMap { nodes[$0].children[level] }.flatMap { nodes[$0].values }
  }

  private static func levels(of topic: String) -> [Substring] {
    topic.utf8.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false)
      .map(Substring.init)
  }
}
