import SystemKit
import TextKit

/// The round trips of one connection. Each is a barrier: an UNSUBSCRIBE from what nobody listens
/// to, which changes nothing and is answered. One whose answer proves nothing is sent again.
final class RoundTrips {
  private struct Trip {
    let limit: Cancellable?
    let done: () -> Void
    /// How many SUBSCRIBE packets must have their answers first.
    var follows = 0
    var sent: Seconds = 0
  }

  private let scheduler: any Scheduler
  private let stalls: StallDetector
  private var waiting: [Trip] = []
  private var underWay: [Int32: Trip] = [:]

  init(on scheduler: any Scheduler) {
    self.scheduler = scheduler
    stalls = StallDetector(on: scheduler)
  }

  /// The uptime at which the oldest unanswered barrier that has no limit was sent.
  var oldestSent: Seconds {
    underWay.values.lazy.filter { $0.limit == nil }.map(\.sent).min() ?? .infinity
  }

  /// `limit` is cancelled when the trip is done.
  func add(limit: Cancellable?, done: @escaping () -> Void) {
    waiting.append(Trip(limit: limit, done: done))
  }

  /// Sends the barriers that are due. `send` returns a packet's id.
  func send(after subscriptions: SubscriptionQueue, by send: () -> Int32?) {
    guard !waiting.isEmpty, subscriptions.isAllSent else { return }
    let trips = waiting
    waiting = []
    for var trip in trips {
      stalls.isRunning = true
      trip.sent = scheduler.uptime
      guard subscriptions.hasAnswers(toFirst: trip.follows), let id = send() else {
        waiting.append(trip)
        continue
      }
      trip.follows = subscriptions.sentCount
      underWay[id] = trip
    }
    stalls.isRunning = !underWay.isEmpty
  }

  func answer(id: Int32, after subscriptions: SubscriptionQueue) {
    guard let trip = underWay.removeValue(forKey: id) else { return }
    let isStale = stalls.hasStalled(since: trip.sent)
    stalls.isRunning = !underWay.isEmpty
    // A broker that subscribes on the side can answer the barrier first.
    guard !isStale, subscriptions.hasAnswers(toFirst: trip.follows) else {
      return waiting.append(trip)
    }
    trip.limit?.cancel()
    trip.done()
  }

  /// Gives up on the answers to old barriers. One that has a limit is left to end the connection,
  /// since what it was to follow may be lost too.
  func retry(sentBefore cutoff: Seconds) {
    for (id, trip) in underWay where trip.limit == nil && trip.sent < cutoff {
      underWay[id] = nil
      waiting.append(trip)
    }
    stalls.isRunning = !underWay.isEmpty
  }

  func cancel() {
    for trip in waiting + underWay.values { trip.limit?.cancel() }
    (waiting, underWay) = ([], [:])
    stalls.isRunning = false
  }
}
