import TextKit

/// One time that a door was not closed.
struct Opening: Equatable {
  enum Cause: Equatable {
    case press(by: Caller)
    /// It moved while we watched, with no press on the broker: a wall button or a remote.
    case nothingSeen
    /// The same, just after its controller came back, which points to a retained command.
    case reconnect
    /// It was found so.
    case notWatched
  }

  var start: Seconds
  /// When it was first known to be closed again.
  var end: Seconds?
  var opener: Cause
  var closer: Cause?
  var isStartSeen: Bool
  var isEndSeen = false
  /// For how long it was seen open. Unless `isExact`, it may have been longer.
  var duration: Seconds = 0
  var isExact = false
}

/// A door's entries, read as its openings.
struct DoorTimeline {
  /// A press and the report that it causes may be noted by two processes, in either order.
  private static let slack: Seconds = 1

  /// Those that reach into the time that was asked for.
  private(set) var openings: [Opening] = []
  /// When it was not closed, and when it was in any known state, while a watcher looked on.
  let open: Intervals
  let known: Intervals
  /// The times of the presses that an opening names.
  private(set) var usedPresses: Set<Seconds> = []

  init(_ history: DeviceHistory) {
    let presses = history.entries.filter(\.isPress)
    let reach = history.device.travelTime + 5
    var (open, known) = ([Range<Seconds>](), [Range<Seconds>]())
    var current: Opening?
    var last: (time: Seconds, state: String?)?
    var (lastChange, lastReturn) = (-Seconds.infinity, -Seconds.infinity)
    var used: Set<Seconds> = []

    func cause(of entry: HistoryEntry, unless verb: String) -> Opening.Cause {
      let earliest = max(entry.time - reach, lastChange)
      let recent = presses[..<presses.partitionPoint { $0.time > entry.time + Self.slack }]
        .reversed().prefix { $0.time > earliest }
        .filter { $0.verb != verb && $0.verb != "stop" && !used.contains($0.time) }
      if let press = recent.first(where: { $0.time <= entry.time }) ?? recent.last,
        let by = press.by
      {
        used.insert(press.time)
        return .press(by: by)
      }
      // Only a watcher hears other clients.
      let moment = (entry.time - 0.001)..<entry.time
      guard entry.isChangeSeen, !history.watched.touching(moment).isEmpty else {
        return .notWatched
      }
      return entry.time - lastReturn < reach ? .reconnect : .nothingSeen
    }

    /// The last state has held until `time`, as far as anybody watched.
    func hold(until time: Seconds) {
      guard let last, last.time < time else { return }
      guard HistoryEntry.isKnown(last.state) else {
        current?.isExact = false
        return
      }
      let span = last.time..<time
      let seen = history.watched.touching(span).map { $0.clamped(to: span) }
      known += seen
      guard last.state != "closed" else { return }
      open += seen
      current?.duration += seen.reduce(0) { $0 + $1.length }
      if seen != [span] { current?.isExact = false }
    }

    for entry in history.settledStates {
      hold(until: entry.time)
      last = (entry.time, entry.state)
      if entry.previous == "offline" { lastReturn = entry.time }
      if entry.state == "closed", var opening = current.take() {
        opening.end = entry.time
        opening.isEndSeen = entry.isChangeSeen
        opening.isExact = opening.isExact && entry.isChangeSeen
        opening.closer = cause(of: entry, unless: "open")
        if opening.closer == .reconnect { opening.closer = .nothingSeen }
        openings.append(opening)
        lastChange = entry.time
      } else if entry.state != "closed", HistoryEntry.isKnown(entry.state), current == nil {
        // Without the `closed` before it, this may be the middle of an opening.
        let isSeen = entry.previous == "closed"
        let opener = cause(of: entry, unless: "close")
        current = Opening(
          start: entry.time, opener: isSeen || opener != .nothingSeen ? opener : .notWatched,
          isStartSeen: isSeen, isExact: isSeen)
        lastChange = entry.time
      }
    }
    hold(until: max(history.time.upperBound, history.watched.ranges.last?.upperBound ?? 0))
    current?.isExact = false
    if let current { openings.append(current) }
    openings.removeAll {
      $0.start >= history.time.upperBound || $0.end ?? .infinity <= history.time.lowerBound
    }
    self.open = Intervals(open)
    self.known = Intervals(known)
    usedPresses = used
  }

  /// For how long it was open in `time`. Whatever was not seen may add to that.
  func total(in time: Range<Seconds>) -> (duration: Seconds, isExact: Bool) {
    (open.length(in: time), known.holes(in: time).isEmpty)
  }
}

extension DeviceHistory {
  /// A door's states, without each opening or closing that was undone within its settle time.
  fileprivate var settledStates: [HistoryEntry] {
    var kept: [HistoryEntry] = []
    /// The place of the last change to or from closed, while that may yet be undone.
    var change: Int?
    for entry in entries where entry.kind == .state {
      guard let last = kept.last, entry.isChangeSeen, HistoryEntry.isKnown(entry.state),
        HistoryEntry.isKnown(last.state)
      else {
        kept.append(entry)
        change = nil
        continue
      }
      if (entry.state == "closed") != (last.state == "closed") {
        if let place = change, entry.time - kept[place].time < device.settleTime {
          kept.removeSubrange(place...)
          change = nil
          continue
        }
        change = kept.count
      }
      kept.append(entry)
    }
    return kept
  }
}
