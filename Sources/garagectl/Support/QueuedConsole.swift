import Platform
import TextKit

/// Both output streams, kept from holding up the loop while it has a door or alerts to look after.
struct QueuedConsole {
  let output: OutputQueue
  private let errors: OutputQueue

  init(on loop: EventLoop) {
    output = OutputQueue(.output, on: loop)
    errors = OutputQueue(.errors, on: loop)
    for queue in [output, errors] {
      queue.caughtUp = { complain("warning: " + OutputQueue.complaint($0)) }
    }
  }

  /// Waits for each stream's reader for at most `timeout`.
  func close(timeout: Seconds = .infinity) {
    output.close(timeout: timeout)
    errors.close(timeout: timeout)
  }
}
