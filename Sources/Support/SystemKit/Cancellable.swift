/// A timer, watch, lock or job. It goes on until it is cancelled, even if this value is dropped.
public final class Cancellable {
  /// Nil once it has ended.
  public var onCancel: (() -> Void)?

  public init(_ onCancel: (() -> Void)? = nil) { self.onCancel = onCancel }

  public var isActive: Bool { onCancel != nil }

  public func cancel() { onCancel.take()?() }
}

/// A property that cancels its value when that is replaced, or when its owner goes.
@propertyWrapper
public final class AutoCancel {
  public var wrappedValue: Cancellable? {
    didSet { oldValue?.cancel() }
  }

  public init() {}

  deinit { wrappedValue?.cancel() }
}
