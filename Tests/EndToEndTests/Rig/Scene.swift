import Foundation
import Synchronization

#if compiler(>=6.1)
  import Testing
#else
  @_spi(Experimental) import Testing
#endif

/// What one end-to-end test has started. It is all ended when the test is, pass or fail.
final class Scene: Sendable {
  @TaskLocal fileprivate static var active: Scene?
  private let cleanUps = Mutex<[@Sendable () -> Void]>([])

  /// Runs `cleanUp` when the current test ends; the newest goes first.
  static func atEnd(_ cleanUp: @escaping @Sendable () -> Void) throws {
    guard let active else {
      cleanUp()
      throw RigError("the rig works only in the tests of a @Suite(.endToEnd)")
    }
    active.cleanUps.withLock { $0.append(cleanUp) }
  }

  /// A new folder that goes with the test. Its path is short enough for a Unix socket.
  static func folder() throws -> String {
    var template = Array("/tmp/garagectl-test-XXXXXX".utf8CString)
    guard let name = mkdtemp(&template) else { throw RigError.system("mkdtemp") }
    let path = String(cString: name)
    try atEnd { try? FileManager.default.removeItem(atPath: path) }
    return path
  }

  fileprivate func end() {
    for cleanUp in cleanUps.withLock({ $0 }).reversed() { cleanUp() }
  }
}

/// Gives each test a scene and a thread of its own, so that it may block, and runs only a few at
/// once, so that a small machine keeps up.
struct EndToEndTrait: SuiteTrait, TestTrait {
  private static let paths = DispatchSemaphore(
    value: ProcessInfo.processInfo.environment["GARAGECTL_TEST_WIDTH"].flatMap { Int($0) }
      ?? 3 * ProcessInfo.processInfo.activeProcessorCount)

  var isRecursive: Bool { true }

  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    let thread = TestThread()
    defer { thread.finish() }
    try await withTaskExecutorPreference(thread) {
      let scene = Scene()
      Self.takePlace()
      defer {
        scene.end()
        Self.paths.signal()
      }
      try await Scene.$active.withValue(scene) { try await function() }
    }
  }

  private static func takePlace() { paths.wait() }
}

#if compiler(>=6.1)
  extension EndToEndTrait: TestScoping {}
#else
  /// Debian 13's Swift 6.0 has scopes under this name, and opens one for a whole suite too.
  extension EndToEndTrait: CustomExecutionTrait {
    @Sendable func execute(
      _ function: @escaping @Sendable () async throws -> Void, for test: Test, testCase: Test.Case?
    ) async throws {
      guard testCase != nil else { return try await function() }
      try await provideScope(for: test, testCase: testCase, performing: function)
    }
  }
#endif

extension Trait where Self == EndToEndTrait {
  static var endToEnd: Self { Self() }
}

extension Trait where Self == ConditionTrait {
  /// For a test of something that `qemu-aarch64` does in its own way.
  static func notEmulated(_ reason: Comment) -> Self {
    .disabled(if: ProcessInfo.processInfo.environment["GARAGECTL_EMULATED"] != nil, reason)
  }
}

private final class TestThread: TaskExecutor, @unchecked Sendable {
  private let condition = NSCondition()
  private var jobs: [UnownedJob?] = []

  init() {
    let thread = Thread {
      while let job = self.next() { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
    thread.stackSize = 8 << 20
    thread.start()
  }

  func enqueue(_ job: consuming ExecutorJob) { add(UnownedJob(job)) }

  func finish() { add(nil) }

  private func add(_ job: UnownedJob?) {
    condition.withLock {
      jobs.append(job)
      condition.signal()
    }
  }

  private func next() -> UnownedJob? {
    condition.withLock {
      while jobs.isEmpty { condition.wait() }
      return jobs.removeFirst()
    }
  }
}
