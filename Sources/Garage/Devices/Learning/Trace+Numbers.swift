import JSON
import TextKit

// A measurement: a position, a tilt or a distance.
extension Trace {
  var numberProposals: [Proposal] {
    func numbers(_ texts: [String]) -> [Double] { texts.compactMap { Double(decimal: $0) } }
    func spread(_ numbers: [Double]) -> Double { (numbers.max() ?? 0) - (numbers.min() ?? 0) }
    let (lows, highs) = (numbers(closed), numbers(open))
    guard lows.count == closed.count, highs.count == open.count, let low = lows.last,
      let high = highs.last
    else { return [] }
    // The ends must lie far apart, beside both its noise at rest and its size.
    let (gap, noise) = (abs(high - low), max(spread(lows + numbers(idle)), spread(highs)))
    guard gap > 5 * noise, gap >= max(abs(low), abs(high)) / 4, gap < 1e6 else { return [] }

    func progress(_ sample: Recording.Sample) -> Double? {
      Double(decimal: sample.text).map { ($0 - low) / (high - low) }
    }
    let course = moves.flatMap(\.changes).compactMap(progress)
    guard course.count(where: { !((-0.25...1.25) ~= $0) }) <= course.count / 8 else { return [] }
    let isGradual = course.count { (0.1...0.9) ~= $0 } >= 2 * moves.count
    let times = moves.compactMap { move -> Seconds? in
      func distance(_ sample: Recording.Sample) -> Double {
        progress(sample).map { move.isOpening ? $0 : 1 - $0 } ?? 0
      }
      guard let start = move.changes.first(where: { distance($0) > 0.03 }),
        let end = move.changes.first(where: { distance($0) > 0.97 })
      else { return nil }
      return max(end.time, move.end) - start.time
    }
    // Its noise before the door set off is no departure.
    var trace = self
    trace.dropChanges { move, sample in
      progress(sample).map { abs($0 - (move.isOpening ? 0 : 1)) <= 0.03 } ?? true
    }
    let isPosition =
      noise == 0 && min(low, high) == 0 && [99, 100, 255].contains(max(low, high))
      && (isGradual || names.contains(where: Names.position.contains))
    guard isPosition || hasReturned else { return [] }
    var proposal = isPosition ? trace.position(low, high) : trace.threshold(low, high, isGradual)
    // A distance from the ceiling jumps only near the top: late in an opening, early in a closing.
    let leads = [true, false].map { isOpening in
      trace.moves.filter { $0.isOpening == isOpening }.map { max(0, $0.end - $0.departure) }.min()
        ?? 0
    }
    if !isPosition, !isGradual, leads[1] >= 2 * leads[0] + 1 { proposal.keys["sensor_at"] = "top" }
    proposal.travel = times.max().flatMap { $0 >= 2 ? $0 : nil }
    return [proposal]
  }

  private func position(_ low: Double, _ high: Double) -> Proposal {
    var keys: JSONValue = ["position_topic": .string(topic)]
    if !path.isEmpty { keys["position_template"] = "{{ \(expression) }}" }
    if low != 0 { keys["position_closed"] = JSONValue(low) }
    if high != 100 { keys["position_open"] = JSONValue(high) }
    return Proposal(
      summary: "\(label): a position, from \(low.plainText) closed to \(high.plainText) open",
      keys: keys, traces: [self], score: 4)
  }

  /// A tilt that grows with the door counts as open early. A distance that jumps is cut in the
  /// middle, which leaves room for a car.
  private func threshold(_ low: Double, _ high: Double, _ isGradual: Bool) -> Proposal {
    let gap = abs(high - low)
    let exact = low + (high - low) * (isGradual ? 0.2 : 0.5)
    let limit = gap < 0.2 ? exact.plainText : exact.fixed(places: gap >= 20 ? 0 : 2)
    let sign = high > low ? ">" : "<"
    return Proposal(
      summary: "\(label): \(closed[0]) when closed and \(open[0]) when open",
      keys: [
        "state_topic": .string(topic),
        "value_template": "{{ 'open' if \(expression) | float \(sign) \(limit) else 'closed' }}",
      ], notes: ["Check that \(limit) parts open from closed, with a car inside and without."],
      traces: [self], score: isGradual ? 1 : 0)
  }
}
