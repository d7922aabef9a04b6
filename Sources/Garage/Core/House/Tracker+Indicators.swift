import TextKit

/// What a device says beside its state: whether it is there, and whether its way is clear.
extension Tracker {
  mutating func hearAvailability(_ message: Message, from index: Int, at now: Instant) -> [Event] {
    guard !message.payload.isEmpty else {
      return changeAvailability(at: now) { $0.hear(nil, from: index, isLive: !message.isRetained) }
    }
    let indicator = device.availability[index]
    let selection = indicator.source.select(from: message.payload)
    guard case .text(let text) = selection, let isOnline = indicator.words.meaning(of: text) else {
      if selection == .nothing { return [] }
      return warn(of: message, "set payload_available and payload_not_available to its words")
    }
    return changeAvailability(at: now) {
      $0.hear(isOnline, from: index, isLive: !message.isRetained)
    }
  }

  mutating func hearObstruction(_ message: Message, at now: Instant) -> [Event] {
    guard let indicator = device.door?.obstruction,
      case .text(let text) = indicator.source.select(from: message.payload)
    else { return [] }
    let isBlocked = indicator.words.meaning(of: text) ?? false
    let isNews = isBlocked != obstruction.isBlocked
    let freshness: LastWord.Freshness = message.isRetained ? .stored : .live
    obstruction = isBlocked ? .blocked(freshness) : .clear(freshness)
    // Of the words for yes and no, either may stand for an obstruction.
    if indicator.words.entries.map(\.payload) == ["obstructed"],
      Bool(setting: text.withoutWrapping) != nil, !isNews
    {
      return warn(of: message, "set payload_obstructed to its word for an obstruction")
    }
    guard isNews else { return [] }
    let repeated = change(at: now, reportsRepeat: true) { _ in }
    return repeated
      + (isBlocked ? [.warning("\(device.name) is obstructed", device: device.name)] : [])
  }

  /// A door may be moved by hand while its controller is away, so what was said live lapses.
  mutating func changeAvailability(at now: Instant, _ edit: (inout Availability) -> Void) -> [Event]
  {
    change(at: now) { tracker in
      let wasOffline = tracker.state == .offline
      edit(&tracker.availability)
      guard !wasOffline, tracker.state == .offline, let reading = tracker.reading,
        reading.origin != .retained
      else { return }
      tracker.last = .doubted(reading.said)
    }
  }
}
