/// What a read can still hope to learn after the retained messages, from least to most.
package enum Expectation: Comparable, Sendable {
  case none
  /// MQTT does not promise that retained messages come before a later answer.
  case lateBroker
  /// A device that was asked may yet correct its retained state.
  case fresherReply
  /// A device that was asked, or that reports by itself, has said nothing.
  case firstReport

  init(for tracker: Tracker, needsIndicators: Bool) {
    let device = tracker.device
    if tracker.state == .offline {
      self = .none
    } else if !device.sources.isEmpty, !tracker.last.isHeard {
      self = device.request != nil || device.reportInterval != nil ? .firstReport : .lateBroker
    } else if device.request != nil, !device.isReplyStored, !tracker.last.isLive {
      self = .fresherReply
    } else {
      self = needsIndicators && tracker.hasUnheardIndicator ? .lateBroker : .none
    }
  }
}
