import GarageCore
import SystemKit

/// Something that follows the events: the log, saved readings, alerts, a view.
package protocol Observer: AnyObject {
  func handle(_ event: Event, at now: Instant)
  /// All events of a burst have been handled. Slow work, such as writing, belongs here.
  func burstEnded()
  /// No event follows. `done` lets the shutdown go on.
  func stop(done: @escaping () -> Void)
}

extension Observer {
  package func burstEnded() {}
  package func stop(done: @escaping () -> Void) { done() }
}

/// Hands every event to every subscriber in one order. An event that is posted while another is
/// being handled waits for its turn.
package final class EventQueue {
  /// Dropping it ends it.
  package final class Subscription {
    fileprivate let subscriber: Subscriber

    fileprivate init(_ subscriber: Subscriber) { self.subscriber = subscriber }

    deinit { (subscriber.handle, subscriber.burstEnded) = (nil, nil) }
  }

  /// The queue's side of a subscription. A weak reference would cost a tenth of a flood's time.
  fileprivate final class Subscriber {
    var handle: ((Event, Instant) -> Void)?
    var burstEnded: (() -> Void)?
  }

  private let scheduler: any Scheduler
  private var subscribers: [Subscriber] = []
  /// The first batch is the one being handled.
  private var batches: [[Event]] = []
  private var isInBurst = false

  init(on scheduler: any Scheduler) { self.scheduler = scheduler }

  package func subscribe(
    _ handle: @escaping (Event, Instant) -> Void, burstEnded: @escaping () -> Void = {}
  ) -> Subscription {
    let subscriber = Subscriber()
    (subscriber.handle, subscriber.burstEnded) = (handle, burstEnded)
    subscribers.removeAll { $0.handle == nil }
    subscribers.append(subscriber)
    return Subscription(subscriber)
  }

  package func post(_ events: [Event]) {
    batches.append(events)
    guard batches.count == 1 else { return }
    while let batch = batches.first {
      let now = scheduler.now
      for event in batch {
        for subscriber in subscribers { subscriber.handle?(event, now) }
      }
      batches.removeFirst()
    }
    guard !isInBurst else { return }
    isInBurst = true
    scheduler.soon { [self] in
      isInBurst = false
      for subscriber in subscribers { subscriber.burstEnded?() }
    }
  }
}
