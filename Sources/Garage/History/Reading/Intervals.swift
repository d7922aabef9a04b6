import TextKit

/// Stretches of time, in order and apart.
package struct Intervals: Equatable, Sendable {
  /// Two periods that were meant to join may miss each other by a rounding.
  private static let slack: Seconds = 0.001

  package private(set) var ranges: [Range<Seconds>] = []

  package init(_ unordered: [Range<Seconds>] = []) {
    for range in unordered.sorted(by: { $0.lowerBound < $1.lowerBound }) where !range.isEmpty {
      guard let last = ranges.last, range.lowerBound <= last.upperBound + Self.slack else {
        ranges.append(range)
        continue
      }
      ranges[ranges.count - 1] = last.lowerBound..<max(last.upperBound, range.upperBound)
    }
  }

  /// The parts of `time` that are not covered.
  package func holes(in time: Range<Seconds>) -> [Range<Seconds>] {
    var holes: [Range<Seconds>] = []
    var start = time.lowerBound
    for range in touching(time) {
      if start < range.lowerBound { holes.append(start..<range.lowerBound) }
      start = range.upperBound
    }
    return start < time.upperBound ? holes + [start..<time.upperBound] : holes
  }

  package func subtracting(_ other: Intervals) -> Intervals {
    other.ranges.isEmpty ? self : Intervals(ranges.flatMap(other.holes))
  }

  /// How much of `time` is covered.
  func length(in time: Range<Seconds>) -> Seconds {
    touching(time).reduce(0) { $0 + $1.clamped(to: time).length }
  }

  func touching(_ time: Range<Seconds>) -> ArraySlice<Range<Seconds>> {
    let first = ranges.partitionPoint { $0.upperBound > time.lowerBound }
    return ranges[first..<max(first, ranges.partitionPoint { $0.lowerBound >= time.upperBound })]
  }
}

extension Range<Seconds> {
  var length: Seconds { upperBound - lowerBound }
}

extension Array {
  /// The first place from which `isPast` holds for all elements.
  func partitionPoint(_ isPast: (Element) -> Bool) -> Int {
    var (low, high) = (0, count)
    while low < high {
      let middle = (low + high) / 2
      if isPast(self[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }
}
