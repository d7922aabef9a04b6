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
  /// For each entry, whether it is a press that an opening names.
  let isNamed: [Bool]

  init(_ history: DeviceHistory) {
    let entries = history.entries
    let presses = entries.indices.filter { entries[$0].isPress }
    let reach = history.device.travelTime + 5
    var (open, known) = ([Range<Seconds>](), [Range<Seconds>]())
    var current: Opening?
    var last: Sample?
    var (lastChange, lastReturn) = (-Seconds.infinity, -Seconds.infinity)
    var isNamed = [Bool](repeating: false, count: entries.count)
    var nextPress = 0

    func cause(of sample: Sample, unless verb: String) -> Opening.Cause {
      while nextPress < presses.count, entries[presses[nextPress]].time <= sample.time + Self.slack
      { nextPress += 1 }
      // The last press before the change, or else the first one after it.
      var press: Int?
      for index in presses[..<nextPress].reversed() {
        guard entries[index].time > max(sample.time - reach, lastChange) else { break }
        if isNamed[index] || entries[index].verb == verb || entries[index].verb == "stop" {
          continue
        }
        press = index
        if entries[index].time <= sample.time { break }
      }
      if let press, let by = entries[press].by {
        isNamed[press] = true
        return .press(by: by)
      }
      // Only a watcher hears other clients.
      let moment = (sample.time - 0.001)..<sample.time
      guard sample.previous.isKnown, !history.watched.touching(moment).isEmpty else {
        return .notWatched
      }
      return sample.time - lastReturn < reach ? .reconnect : .nothingSeen
    }

    /// The last state has held until `time`, as far as anybody watched.
    func hold(until time: Seconds) {
      guard let last, last.time < time else { return }
      let span = last.time..<time
      var isWhole = false
      for range in last.state.isKnown ? history.watched.touching(span) : [] {
        let seen = range.clamped(to: span)
        isWhole = seen == span
        known.append(seen)
        guard last.state == .open else { continue }
        open.append(seen)
        current?.duration += seen.length
      }
      if !isWhole, last.state != .closed { current?.isExact = false }
    }

    for sample in history.settledSamples {
      hold(until: sample.time)
      last = sample
      if sample.previous == .offline { lastReturn = sample.time }
      if sample.state == .closed, var opening = current.take() {
        opening.end = sample.time
        opening.isEndSeen = sample.previous.isKnown
        opening.isExact = opening.isExact && opening.isEndSeen
        opening.closer = cause(of: sample, unless: "open")
        if opening.closer == .reconnect { opening.closer = .nothingSeen }
        openings.append(opening)
        lastChange = sample.time
      } else if sample.state == .open, current == nil {
        // Without the `closed` before it, this may be the middle of an opening.
        let isSeen = sample.previous == .closed
        let opener = cause(of: sample, unless: "close")
        current = Opening(
          start: sample.time, opener: isSeen || opener != .nothingSeen ? opener : .notWatched,
          isStartSeen: isSeen, isExact: isSeen)
        lastChange = sample.time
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
    self.isNamed = isNamed
  }

  /// For how long it was open in `time`. Whatever was not seen may add to that.
  func total(in time: Range<Seconds>) -> (duration: Seconds, isExact: Bool) {
    (open.length(in: time), known.holes(in: time).isEmpty)
  }
}

/// A door's state without its text, since ten years have 60,000 of them.
private struct Sample {
  enum State {
    case closed, open, offline, unknown

    init(_ text: String?) {
      self =
        text == "closed"
        ? .closed : text == "offline" ? .offline : HistoryEntry.isKnown(text) ? .open : .unknown
    }

    var isKnown: Bool { self == .closed || self == .open }
  }

  let time: Seconds
  let state: State
  let previous: State
}

extension DeviceHistory {
  /// A door's states, without each opening or closing that was undone within its settle time.
  fileprivate var settledSamples: [Sample] {
    var kept: [Sample] = []
    /// The place of the last change to or from closed, while that may yet be undone.
    var change: Int?
    for index in entries.indices where entries[index].kind == .state {
      let sample = Sample(
        time: entries[index].time, state: .init(entries[index].state),
        previous: .init(entries[index].previous))
      guard let last = kept.last, sample.previous.isKnown, sample.state.isKnown, last.state.isKnown
      else {
        kept.append(sample)
        change = nil
        continue
      }
      if sample.state != last.state {
        if let place = change, sample.time - kept[place].time < device.settleTime {
          kept.removeSubrange(place...)
          change = nil
          continue
        }
        change = kept.count
      }
      kept.append(sample)
    }
    return kept
  }
}
