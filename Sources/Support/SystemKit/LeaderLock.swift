import JSON

/// Elects one process for a job. The lock passes on when its holder ends, is stopped, as by Ctrl-Z,
/// makes no progress, or is degraded while another process is not.
public final class LeaderLock {
  /// A holder wakes on every tick. One that has not for this many of ours hangs.
  private static let mostIdleTicks = 4

  public let path: String
  private let files: any FileSystem
  private let processes: any Processes
  @AutoCancel private var lock: Cancellable?
  private var inode: UInt64?
  private var holder: (id: Int32, wakes: Int, idleTicks: Int)?

  /// Whether this process can do the job only in part.
  public var isDegraded: Bool = false {
    didSet { if isDegraded != oldValue, isHeld { markDegraded() } }
  }

  /// `path` is the lock's file.
  public init(_ path: String, on system: System) {
    self.path = path
    files = system.files
    processes = system.processes
  }

  /// Ask before each act: the lock may have passed on while we were stopped.
  public var isHeld: Bool {
    if lock != nil, files.info(path)?.inode != inode { lock = nil }
    return lock != nil
  }

  public var isHolderStopped: Bool {
    guard let id = holderID else { return false }
    let idleTicks = holder.flatMap { $0.id == id ? $0.idleTicks : nil } ?? 0
    return processes.isStopped(id)
      || (idleTicks >= Self.mostIdleTicks && processes.wakeCount(of: id) == holder?.wakes)
  }

  /// Call once a tick, to notice a holder that hangs. It costs the holder nothing, not even a write.
  public func checkHolder() {
    guard lock == nil, let id = holderID, let wakes = processes.wakeCount(of: id) else {
      holder = nil
      return
    }
    let isIdle = holder?.id == id && holder?.wakes == wakes
    holder = (id, wakes, isIdle ? (holder?.idleTicks ?? 0) + 1 : 0)
  }

  private var holderID: Int32? {
    files.json(at: path + ".pid", limit: 16)?.int.flatMap(Int32.init(exactly:))
  }

  /// Takes the lock if it is free, and returns whether we have it. It never waits.
  public func claim() throws(SystemError) -> Bool {
    if isHeld { return true }
    do throws(SystemError) {
      let turn = try files.lock(path + ".turn", timeout: 0)
      defer { turn.cancel() }
      // The holder cannot be made to let go, so it is left with a lock on a deleted file.
      if isHolderStopped || (!isDegraded && files.info(degradedMark) != nil) { files.remove(path) }
      lock = try files.lock(path, timeout: 0)
      inode = files.info(path)?.inode
      try? files.replace(path + ".pid", with: Array("\(processes.id)".utf8), durably: false)
      markDegraded()
      return true
    } catch {
      if error.wouldBlock { return false }
      throw error
    }
  }

  /// Leaves the job without a holder until this is cancelled.
  public func depose(timeout: Double) throws(SystemError) -> Cancellable {
    let turn = try files.lock(path + ".turn", timeout: timeout)
    files.remove(path)
    return turn
  }

  public func release() {
    if isHeld { for mark in [path + ".pid", degradedMark] { files.remove(mark) } }
    lock = nil
  }

  private var degradedMark: String { path + ".hampered" }

  private func markDegraded() {
    guard isDegraded else { return files.remove(degradedMark) }
    try? files.replace(degradedMark, with: [], durably: false)
  }
}
