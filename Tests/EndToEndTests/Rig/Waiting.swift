import Foundation

/// The rig could not do as it was asked, or waited in vain.
struct RigError: Error, CustomStringConvertible {
  let description: String

  init(_ description: String) { self.description = description }

  static func system(_ call: String, code: Int32 = errno) -> RigError {
    RigError("\(call): \(String(cString: strerror(code)))")
  }
}

/// Seconds on a clock that nobody sets.
var now: Double { ProcessInfo.processInfo.systemUptime }

/// Returns as soon as `condition` holds. Only a failing test ever uses up the `timeout`.
func waitUntil(
  _ what: @autoclosure () -> String, timeout: Double = 60, _ condition: () throws -> Bool
) throws {
  _ = try waitFor(what(), timeout: timeout) { try condition() ? true : nil }
}

/// Returns the first value that `attempt` gives.
func waitFor<Value>(
  _ what: @autoclosure () -> String, timeout: Double = 60, _ attempt: () throws -> Value?
) throws -> Value {
  let deadline = now + timeout
  var pause = 0.001
  while true {
    let isLastTry = now > deadline
    if let value = try attempt() { return value }
    if isLastTry { throw RigError("waited \(timeout) s in vain for \(what())") }
    Thread.sleep(forTimeInterval: pause)
    pause = min(pause * 2, 0.02)
  }
}

/// Lets time go by, where time itself is the input: an outage's length, a door's travel.
func letPass(_ seconds: Double) { Thread.sleep(forTimeInterval: max(0, seconds)) }

/// A value that a test shares with the rig's threads. Swift 6.0 cannot compile a generic `Mutex`.
final class Shared<Value: Sendable>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: Value

  init(_ value: Value) { stored = value }

  var value: Value {
    get { lock.withLock { stored } }
    set { lock.withLock { stored = newValue } }
  }

  @discardableResult
  func update<Result: Sendable>(_ change: (inout Value) -> Result) -> Result {
    lock.withLock { change(&stored) }
  }
}

extension String {
  /// The lines that are complete, without their ends.
  var lines: [String] {
    split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }.dropLast()
      .map(String.init)
  }
}
