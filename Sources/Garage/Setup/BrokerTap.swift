import GarageConfig
import GarageCore
import GarageMQTT
import GarageRuntime
import Platform
import TextKit

/// Hears every message under a wildcard. It cannot publish.
package final class BrokerTap {
  private let link: any Link
  private let loop: EventLoop
  private var failure: Failure?

  /// Returns once the retained messages are in. `hear` gets a message's size too, since one that is
  /// too large comes without its payload.
  package init(
    _ filters: [String], in session: Session, timeout: Seconds,
    hear: @escaping (Message, _ size: Int) -> Void
  ) throws(Failure) {
    for filter in filters {
      guard let fault = Topic.filterFault(in: filter) else { continue }
      throw Failure(.usage, "the filter \(filter.quoted) \(fault)")
    }
    let workspace = session.workspace
    guard workspace.config.broker?.service != .adafruit else {
      throw Failure(
        .usage,
        "Adafruit IO bans those who listen with wildcards; its web page lists your feeds, and"
          + " `garagectl add` has the presets adabox and adafruit")
    }
    loop = session.loop
    link = try session.connector.makeLink(.broker, config: workspace.config)
    var isUp = false
    link.open(topics: filters, deadline: Clock.uptime + timeout) { [unowned self] event in
      switch event {
      case .up: isUp = true
      case .down(let reason): failure = failure ?? reason
      case .message(let message): hear(message, message.payload.count)
      case .oversize(let topic, let size): hear(Message(topic: topic, payload: []), size)
      case .refused(let topic, let cause):
        failure = Failure(.unreachable, "\(topic.refusal(cause: cause)), or give a narrower filter")
      case .warning(let text): workspace.diagnostics.warn(text)
      case .rejected, .identified: break
      }
    }
    try listen { isUp }
    // A broker whose queue is full drops the answer too, which is no reason to stop listening.
    var isCaughtUp = false
    link.catchUp { isCaughtUp = true }
    try listen(by: Clock.uptime + timeout) { isCaughtUp }
  }

  deinit { link.close() }

  /// Returns at `end`, an uptime, or once `isDone`.
  package func listen(by end: Seconds? = nil, until isDone: () -> Bool) throws(Failure) {
    var isOver = false
    let timer = end.map { loop.at($0) { isOver = true } }
    defer { timer?.cancel() }
    loop.run { failure != nil || isOver || isDone() }
    if let failure { throw failure }
  }
}
