import TextKit

/// A job that one process has at a time. It passes on when that process ends, is stopped, as by
/// Ctrl-Z, or is hampered while another is not.
public final class LeaderLock {
  private let path: String
  private var held: (lock: FileLock, inode: UInt64?)?

  /// Whether this process can do the job only in part.
  public var isDegraded: Bool = false {
    didSet { if isDegraded != oldValue, isHeld { markDegraded() } }
  }

  /// `path` is the lock's file.
  public init(_ path: String) { self.path = path }

  /// Ask before each act: the duty may have passed on while we were stopped.
  public var isHeld: Bool {
    if let held, File.info(path)?.inode != held.inode { self.held = nil }
    return held != nil
  }

  /// Takes the duty if it is free, and returns whether we have it. It never waits.
  public func claim() throws(SystemError) -> Bool {
    if isHeld { return true }
    do throws(SystemError) {
      let turn = try FileLock(path + ".turn", timeout: 0)
      defer { turn.release() }
      // The holder does not let go, so it keeps a lock on a file that is no longer there.
      if isHolderStopped || (!isDegraded && File.info(degradedMark) != nil) { File.remove(path) }
      held = (try FileLock(path, timeout: 0), File.info(path)?.inode)
      try? File.replace(path + ".pid", with: Array("\(ThisProcess.id)".utf8), durably: false)
      markDegraded()
      return true
    } catch {
      if error.wouldBlock { return false }
      throw error
    }
  }

  public func release() {
    if isHeld { for mark in [path + ".pid", degradedMark] { File.remove(mark) } }
    held = nil
  }

  public var isHolderStopped: Bool {
    guard let text = try? File.read(path + ".pid", limit: 16),
      let id = Int32(String(decoding: text, as: UTF8.self)),
      let status = try? File.read("/proc/\(id)/stat", limit: 4096),
      let nameEnd = status.lastIndex(of: UInt8(ascii: ")"))
    else { return false }
    return status[nameEnd...].dropFirst(2).first == UInt8(ascii: "T")
  }

  private var degradedMark: String { path + ".hampered" }

  private func markDegraded() {
    if isDegraded {
      try? File.replace(degradedMark, with: [], durably: false)
    } else {
      File.remove(degradedMark)
    }
  }
}
