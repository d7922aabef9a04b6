import Glibc
import SystemKit
import TextKit

/// The real files.
struct Disk: FileSystem {
  let loop: EventLoop

  func read(_ path: String, limit: Int) throws(SystemError) -> [UInt8] {
    try File.read(path, limit: limit)
  }

  func replace(_ path: String, with bytes: [UInt8], durably: Bool) throws(SystemError) {
    try File.replace(path, with: bytes, durably: durably)
  }

  func append(_ bytes: [UInt8], to path: String) throws(SystemError) {
    let file = try File.openOrMake(path, O_WRONLY | O_APPEND)
    defer { withExtendedLifetime(file) {} }
    try Descriptor.writeAll(bytes, to: file.number)
  }

  func move(_ path: String, to destination: String) throws(SystemError) {
    try checked { rename(path, destination) }
  }

  func remove(_ path: String) { File.remove(path) }
  func info(_ path: String) -> FileInfo? { File.info(path) }
  func names(in folder: String) -> [String] { File.names(in: Path.followingLinks(folder)) }

  func makePrivate(_ path: String) throws(SystemError) -> Bool {
    var file = stat()
    guard stat(path, &file) == 0, file.st_mode & S_IFMT == S_IFREG else { return false }
    let isOwnersGroup = getpwuid(file.st_uid)?.pointee.pw_gid ?? getegid() == file.st_gid
    let mode = file.st_mode & (isOwnersGroup ? 0o700 : 0o770)
    guard mode != file.st_mode & 0o777 else { return false }
    try checked { chmod(path, mode) }
    return true
  }

  func canonical(_ path: String) -> String {
    var buffer = [CChar](repeating: 0, count: Int(PATH_MAX))
    return realpath(path, &buffer) == nil ? path : String(nulTerminated: buffer)
  }

  func lock(_ path: String, timeout: Seconds) throws(SystemError) -> Cancellable {
    try File.makeFolder(Path.folder(of: path))
    let file = try File.openOrMake(path, O_RDWR)
    let deadline = Clock.uptime + timeout
    while flock(file.number, LOCK_EX | LOCK_NB) != 0 {
      let error = SystemError(errno)
      guard error.wouldBlock, Clock.uptime < deadline else { throw error }
      usleep(1000)
    }
    return Cancellable { flock(file.number, LOCK_UN) }
  }

  func watch(_ folders: [String], changed: @escaping () -> Void) -> Cancellable? {
    let number = inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK))
    guard number >= 0 else { return nil }
    for folder in folders {
      inotify_add_watch(number, folder, UInt32(IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE))
    }
    return loop.watch(number) { [descriptor = Descriptor(owning: number)] _ in
      _ = try? descriptor.readSome(limit: 4096)
      changed()
    }
  }
}
