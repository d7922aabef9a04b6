import TextKit

/// What is stored of one device for the time that was asked for.
package struct DeviceHistory: Equatable, Sendable {
  package var device: HistoryDevice
  package var time: Range<Seconds>
  /// The oldest first. They reach past `time`, to the state before it and the one after.
  package var entries: [HistoryEntry] = []
  package var hours: [NumberSummary] = []
  package var minutes: [NumberSummary] = []
  /// When a watcher heard the device.
  package var watched: Intervals = Intervals()

  package init(_ device: HistoryDevice, in time: Range<Seconds>) {
    self.device = device
    self.time = time
  }

  package var gaps: [Range<Seconds>] { watched.holes(in: time) }
  package var hasNumbers: Bool { !hours.isEmpty || !minutes.isEmpty }
  package var isEmpty: Bool { !hasNumbers && entries.isEmpty }

  var entriesInTime: ArraySlice<HistoryEntry> {
    let first = entries.partitionPoint { $0.time >= time.lowerBound }
    return entries[first..<entries.partitionPoint { $0.time >= time.upperBound }]
  }

  /// The lowest, mean and highest of all the numbers.
  var overall: NumberSummary? {
    guard var all = hours.first ?? minutes.first else { return nil }
    let total = Double(hours.count * 60 + minutes.count)
    all.mean = 0
    for (numbers, weight) in [(hours, 60 / total), (minutes, 1 / total)] {
      for number in numbers {
        all.mean += number.mean * weight
        all.low = min(all.low, number.low)
        all.high = max(all.high, number.high)
      }
    }
    all.mean = min(max(all.mean, all.low), all.high)
    return all
  }
}
