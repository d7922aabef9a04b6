import Glibc
import SystemKit

extension EventLoop {
  /// Runs blocking `work` on a thread of its own, then `done` on the loop. Name look-up and
  /// SQLite need it. Cancelling abandons the thread, so the caller must not touch
  /// what `work` uses until `done` has run.
  public func offload<Value>(
    _ work: @escaping () -> Value, done: @escaping (Value) -> Void
  ) throws(SystemError) -> Cancellable {
    let (reader, writer) = try Descriptor.pipe()
    let outcome = Outcome<Value>()
    let job = Job {
      outcome.value = work()
      _ = try? writer.writeSome([1])
    }
    let thread = try job.start()
    var watcher: Cancellable?
    let registration = Cancellable()
    registration.onCancel = {
      watcher?.cancel()
      pthread_detach(thread)
    }
    watcher = watch(reader.number) { [reader] _ in
      withExtendedLifetime(reader) { watcher?.cancel() }
      registration.onCancel = nil
      pthread_join(thread, nil)
      if let value = outcome.value { done(value) }
    }
    return registration
  }
}

private final class Outcome<Value> {
  var value: Value?
}

private final class Job {
  private let body: () -> Void

  init(_ body: @escaping () -> Void) { self.body = body }

  func start() throws(SystemError) -> pthread_t {
    // The thread inherits this mask, which leaves every signal to the loop.
    var all = sigset_t()
    var before = sigset_t()
    sigfillset(&all)
    pthread_sigmask(SIG_BLOCK, &all, &before)
    defer { pthread_sigmask(SIG_SETMASK, &before, nil) }

    var thread = pthread_t()
    let reference = Unmanaged.passRetained(self)
    let code = pthread_create(
      &thread, nil,
      { pointer in
        if let pointer { Unmanaged<Job>.fromOpaque(pointer).takeRetainedValue().body() }
        return nil
      }, reference.toOpaque())
    guard code == 0 else {
      reference.release()
      throw SystemError(code)
    }
    return thread
  }
}
