/// What a read can still hope to hear from a device itself, from least to most.
package enum Expectation: Comparable, Sendable {
  case none
  /// Nothing is promised, but it is worth a moment's wait.
  case briefWait
  /// A device that was asked may yet correct its retained state.
  case fresherReply
  /// A device that was asked, or that reports by itself, has said nothing.
  case firstReport

  /// With `needsAnswer`, not even a watcher's word stands in for the answer to a request.
  init(for tracker: Tracker, needsAnswer: Bool) {
    let device = tracker.device
    let isUnheard = tracker.isUnheard || tracker.availability.standing == .inDoubt
    if tracker.state == .offline || device.sources.isEmpty {
      self = .none
    } else if isUnheard, device.request != nil || device.reportInterval != nil {
      self = .firstReport
    } else if isUnheard {
      self = device.sources.allSatisfy { $0.topic.link.has(.brokered) } ? .none : .briefWait
    } else if device.request == nil {
      self = .none
    } else {
      // A stored reply comes at once, and corrects a watcher that has missed a message.
      let isFresh =
        needsAnswer || device.isReplyStored
        ? tracker.asked == nil : tracker.word.evidence ?? .live >= .watcher
      self = isFresh ? .none : .fresherReply
    }
  }
}
