/// Hands each value to all who listen, in the order in which they came.
package final class Broadcast<Value> {
  private var listeners: [(subscription: Subscription, action: (Value) -> Void)] = []

  /// It stays active until it is cancelled, even if the result is dropped.
  @discardableResult
  package func listen(_ action: @escaping (Value) -> Void) -> Subscription {
    let subscription = Subscription()
    subscription.remove = { [weak self, unowned subscription] in
      self?.listeners.removeAll { $0.subscription === subscription }
    }
    listeners.append((subscription, action))
    return subscription
  }

  func send(_ value: Value) {
    for listener in listeners where listener.subscription.remove != nil { listener.action(value) }
  }
}

package final class Subscription {
  fileprivate var remove: (() -> Void)?

  package func cancel() {
    let pending = remove
    remove = nil
    pending?()
  }
}
