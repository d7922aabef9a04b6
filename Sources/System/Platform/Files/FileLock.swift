import Glibc
import TextKit

/// A lock between processes, which the kernel frees when its holder dies.
public final class FileLock {
  private var file: Descriptor?

  /// Takes the lock, making its file and folder if need be. Fails with `wouldBlock` if another
  /// process keeps it for longer than `timeout`, as a stopped one would for ever.
  public init(_ path: String, timeout: Seconds) throws(SystemError) {
    try File.makeFolder(Path.folder(of: path))
    let file = try Descriptor(opening: path, O_RDWR | O_CREAT)
    let deadline = Clock.uptime + timeout
    while flock(file.number, LOCK_EX | LOCK_NB) != 0 {
      let error = SystemError(errno)
      guard error.wouldBlock, Clock.uptime < deadline else { throw error }
      usleep(1000)
    }
    self.file = file
  }

  public func release() { file = nil }
}
