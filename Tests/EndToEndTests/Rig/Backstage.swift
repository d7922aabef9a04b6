import Foundation
import Platform

/// A part of the simulator, run on a thread and loop of its own until the test ends.
final class Backstage<Part>: @unchecked Sendable {
  private let jobs = Shared<[@Sendable () -> Void]>([])
  private let isOver = Shared(false)
  private let loop = EventLoop()
  private var part: Part?

  init(_ make: @escaping (EventLoop) throws -> Part, close: @escaping (Part) -> Void) throws {
    Thread.detachNewThread { [self] in
      loop.every(0.01) {
        for job in self.jobs.update({ $0.isEmpty ? [] : [$0.removeFirst()] }) { job() }
      }
      loop.run { isOver.value }
    }
    try perform { [self] in part = try make(loop) }
    nonisolated(unsafe) let close = close
    try Scene.atEnd { [self] in
      try? with(close)
      isOver.value = true
    }
  }

  /// Runs `body` on the part's own thread, and waits for it.
  @discardableResult
  func with<Value>(_ body: @escaping (Part) throws -> Value) throws -> Value {
    try perform { [self] in
      guard let part else { throw RigError("the simulator did not start") }
      return try body(part)
    }
  }

  private func perform<Value>(_ body: @escaping () throws -> Value) throws -> Value {
    nonisolated(unsafe) let body = body
    nonisolated(unsafe) var result: Result<Value, any Error> = .failure(RigError("not run"))
    let done = DispatchSemaphore(value: 0)
    jobs.update {
      $0.append {
        result = Result(catching: body)
        done.signal()
      }
    }
    done.wait()
    return try result.get()
  }
}
