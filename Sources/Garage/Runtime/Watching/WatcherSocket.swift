import GarageCore
import JSON
import SystemKit
import TextKit

/// Where the leading watcher hands out its readings. The asker sends a line of JSON with `version`,
/// `keys`, and `past` if it wants each `StatePast` too. After checking those devices with the
/// broker, the watcher answers with a line that maps each key to the readings that have it.
/// With `save`, it saves its history instead, and answers whether that is `saved`.
extension Workspace {
  /// A watcher hangs up on any other, so no release misreads another's answer.
  static let questionVersion = 2

  func watcherSocket(named name: String) -> String { "\(paths.shared)/watchers/\(name).sock" }

  var watcherSocket: String { watcherSocket(named: file.digest) }
  var leaderLock: String { Path.lock(for: watcherSocket) }

  /// A connection to the leading watcher, unless there is none or it is suspended.
  func connectToWatcher() -> (any Stream)? {
    let path = watcherSocket
    guard system.files.info(path) != nil,
      !LeaderLock(Path.lock(for: path), on: system).isHolderStopped
    else { return nil }
    return try? system.network.connect(toSocket: path)
  }

  /// Whether a watcher of this config is at work.
  package var hasWatcher: Bool { connectToWatcher()?.close() != nil }

  /// Has the watcher save the records that it holds, and warns if some may be missing.
  package func flushWatcher(done: @escaping () -> Void) {
    guard config.history.isOn, let stream = connectToWatcher() else { return done() }
    stream.readJSON(timeout: 3, on: system.scheduler) { [diagnostics] answer in
      stream.close()
      if answer?["saved"] != true {
        let cause = answer == nil ? "does not answer" : "cannot save them"
        diagnostics.warn("the newest records may be missing, as the watcher \(cause)")
      }
      done()
    }
    stream.send(line: ["version": JSONValue(Self.questionVersion), "keys": [], "save": true])
  }

  /// Keeps every watcher of this config from saving until this is cancelled. The one that leads
  /// then starts from the files.
  package func deposeWatchers() throws(SystemError) -> Cancellable {
    try LeaderLock(leaderLock, on: system).depose(timeout: 5)
  }
}

extension Stream {
  /// Reads one line of JSON. `done` gets nil if none comes within `timeout`. It runs once.
  func readJSON(timeout: Seconds, on scheduler: any Scheduler, done: @escaping (JSONValue?) -> Void)
  {
    var bytes: [UInt8] = []
    var timer: Cancellable?
    let finish = { (value: JSONValue?) in
      guard let pending = timer.take() else { return }
      pending.cancel()
      done(value)
    }
    timer = scheduler.after(timeout) { finish(nil) }
    start { chunk in
      guard timer != nil else { return }
      bytes += chunk
      if bytes.count > 16 << 20 { return finish(nil) }
      if chunk.last == UInt8(ascii: "\n") { finish(try? JSONValue(parsing: bytes)) }
    } ended: { _ in
      finish(nil)
    }
  }

  func send(line value: JSONValue) { send(Array((value.compact + "\n").utf8)) }
}
