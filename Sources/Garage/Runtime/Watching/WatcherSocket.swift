import GarageCore
import JSON
import SystemKit
import TextKit

/// Where a watcher hands out its readings. The asker sends a line with a JSON list of keys. After
/// checking those devices with the broker, the watcher answers with a line that maps each key to
/// the readings of the devices that have it.
package enum WatcherSocket: String, CaseIterable {
  /// A watcher of every device.
  case all
  /// One that was given names, and so must not keep the other from its place.
  case some

  static let longestLine = 16 << 20
  /// Among the keys, it asks for each device's `StatePast` too.
  static let pastKey = "past"

  func path(in workspace: Workspace) -> String {
    path(in: workspace, digest: workspace.file.digest)
  }

  /// A connection to each watcher of this config that is not suspended.
  static func streams(in workspace: Workspace) -> [any Stream] {
    paths(in: workspace).compactMap { path in
      guard workspace.system.files.info(path) != nil,
        !LeaderLock(Path.lock(for: path), on: workspace.system).isHolderStopped
      else {
        return nil
      }
      return try? workspace.system.network.connect(toSocket: path)
    }
  }

  /// Whether a watcher of this config has its socket open.
  package static func isServed(in workspace: Workspace) -> Bool {
    paths(in: workspace).contains {
      (try? workspace.system.network.connect(toSocket: $0))?.close() != nil
    }
  }

  /// The digest resolves the config's path on disk, and every `status` comes through here.
  private static func paths(in workspace: Workspace) -> [String] {
    let digest = workspace.file.digest
    return allCases.map { $0.path(in: workspace, digest: digest) }
  }

  private func path(in workspace: Workspace, digest: String) -> String {
    "\(workspace.paths.shared)/watchers/\(digest)-\(rawValue).sock"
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
      if bytes.count > WatcherSocket.longestLine { return finish(nil) }
      if chunk.last == UInt8(ascii: "\n") { finish(try? JSONValue(parsing: bytes)) }
    } ended: { _ in
      finish(nil)
    }
  }

  func send(line value: JSONValue) { send(Array((value.compact + "\n").utf8)) }
}
