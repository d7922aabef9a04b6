import TextKit

/// TCP connections, and Unix sockets between our own processes.
public protocol Network {
  /// Connects to whichever address of the host answers first. The caller sets the deadline, by
  /// cancelling. `done` never runs before this returns.
  func dial(_ host: String, port: Int, done: @escaping (Result<any Stream, SystemError>) -> Void)
    -> Cancellable
  /// Connects to a Unix socket, which succeeds or fails at once.
  func connect(toSocket path: String) throws(SystemError) -> any Stream
  /// Replaces what a killed process left at `path`, so the caller must hold a lock.
  func listen(onSocket path: String, accepted: @escaping (any Stream) -> Void) throws(SystemError)
    -> Cancellable
}

/// A connected socket. Once started, it lives until either side closes it.
public protocol Stream: AnyObject {
  /// Whether the last data lay unread while we were held up, and so says nothing of the link now.
  var isLastAnswerStale: Bool { get }
  /// Starts to read. `ended` has no error if the peer closed, and does not run after `close`.
  func start(received: @escaping ([UInt8]) -> Void, ended: @escaping (SystemError?) -> Void)
  func send(_ bytes: [UInt8])
  /// With a timeout, what is unsent dies with the socket, and the connection ends if a write stays
  /// unacknowledged for that long. Nil undoes it.
  func limitDelivery(to timeout: Seconds?)
  /// Closes now, and drops what is unsent.
  func close()
  func closeWhenSent()
}
