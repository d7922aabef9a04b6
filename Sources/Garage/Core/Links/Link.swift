import TextKit

/// One connection to a broker, relay or agent. It is never opened twice, so nothing that it was
/// given can outlive it.
package protocol Link: AnyObject {
  /// Connects and listens to `topics`. Reports `up` or `down` by `deadline`, an uptime, and never
  /// before this returns.
  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void)

  /// Changes what an open link listens to. What is retained on `renewing` is sent again.
  func listen(to topics: [String], renewing: Set<String>)

  /// Whether the other end keeps messages, and sends them again on `renew`.
  var retains: Bool { get }

  /// Has what is retained on some of its topics sent again.
  func renew(_ topics: [String])

  /// Call once the link is up. `done` runs when the other end has answered something that was sent
  /// after the first subscriptions. That counts as a round trip which began with the connection.
  func catchUp(done: @escaping () -> Void)

  /// Makes a round trip, which follows all earlier subscriptions and renewals.
  /// When `done` runs, all that the other end said before has been reported.
  /// The link goes down if that takes longer than `timeout`, and then `done` never runs.
  func roundTrip(timeout: Seconds?, done: @escaping () -> Void)

  /// Sends a state request, which may be dropped.
  func request(_ publication: Publication)

  /// Writes at once or not at all, and sees to it that nothing delivers the message later.
  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void)

  /// Ends the connection and discards what is unsent. No event follows.
  func close()
}

extension Link {
  package var retains: Bool { false }
  package func renew(_ topics: [String]) {}
  package func catchUp(done: @escaping () -> Void) { roundTrip(timeout: nil, done: done) }
}

package enum LinkEvent: Equatable {
  case up
  case message(Message)
  /// A message that was too large to take.
  case oversize(Topic, size: Int)
  /// The other end will not tell us about this topic. `cause` is why, if it is known.
  case refused(Topic, cause: String? = nil)
  /// The hardware behind this command topic, in words that are the same at any of its addresses.
  case identified(Topic, as: String)
  /// How the broker turned us away. `down` follows.
  case rejected(Rejection)
  case warning(String)
  case down(Failure)
}
