import Glibc
import SystemKit
import TextKit

/// Whole-file operations.
public enum File {
  /// Fails past `limit` bytes.
  public static func read(_ path: String, limit: Int) throws(SystemError) -> [UInt8] {
    let file = try Descriptor(opening: path, O_RDONLY)
    var bytes: [UInt8] = []
    while true {
      let chunk = try file.readSome(limit: max(4096, min(bytes.count, 1 << 20)))
      if chunk.isEmpty { return bytes }
      bytes += chunk
      if bytes.count > limit { throw SystemError(exceeding: limit) }
    }
  }

  /// Its first bytes; none if it cannot be read.
  public static func start(of path: String) -> [UInt8] {
    (try? Descriptor(opening: path, O_RDONLY).readSome(limit: 512)) ?? []
  }

  /// Replaces a file so that a reader sees the old or the new one, whole. It writes through a
  /// symlink. `durably` also holds after a power cut, and waits for the disk.
  ///
  /// Writers of one path must hold a lock. They then share one draft name, so a killed writer
  /// leaves no litter.
  public static func replace(
    _ path: String, with bytes: [UInt8], permissions: UInt32 = 0o600, durably: Bool = true
  ) throws(SystemError) {
    let target = Path.followingLinks(path)
    let draft = "\(Path.folder(of: target))/.\(Path.name(of: target)).new"
    do throws(SystemError) {
      unlink(draft)
      let file = try Descriptor(opening: draft, O_WRONLY | O_CREAT | O_EXCL)
      try checked { fchmod(file.number, permissions) }
      // After a save through sudo, the file's owner must still be able to read it.
      var old = stat()
      if geteuid() == 0, stat(target, &old) == 0, old.st_uid != 0 {
        _ = fchown(file.number, old.st_uid, old.st_gid)
      } else {
        giveToFolderOwner(draft)
      }
      try Descriptor.writeAll(bytes, to: file.number)
      if durably { try checked { fsync(file.number) } }
      try checked { rename(draft, target) }
    } catch {
      unlink(draft)
      throw error
    }
  }

  /// Removes a file or an empty folder, if it is there.
  public static func remove(_ path: String) { Glibc.remove(path) }

  public static func info(_ path: String) -> FileInfo? {
    var status = stat()
    guard stat(path, &status) == 0 else { return nil }
    let kind = status.st_mode & S_IFMT
    return FileInfo(
      kind == S_IFREG ? .regular : kind == S_IFDIR ? .folder : .special,
      inode: UInt64(status.st_ino), size: Int(status.st_size), permissions: status.st_mode & 0o777,
      modified: Seconds(status.st_mtim.tv_sec) + Seconds(status.st_mtim.tv_nsec) / 1e9)
  }

  /// What a folder holds; nothing for a file or a symlink.
  public static func names(in path: String) -> [String] {
    guard let folder = fdopendir(open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) else {
      return []
    }
    defer { closedir(folder) }
    var names: [String] = []
    while let name = readdir(folder)?.pointer(to: \.d_name) {
      names.append(String(cString: UnsafeRawPointer(name).assumingMemoryBound(to: CChar.self)))
    }
    return names.filter { $0 != "." && $0 != ".." }
  }

  /// Makes a folder and its parents, for the user alone.
  public static func makeFolder(_ path: String) throws(SystemError) {
    if mkdir(path, 0o700) == 0 { return giveToFolderOwner(path) }
    guard errno != EEXIST else { return }
    let parent = Path.folder(of: path)
    guard errno == ENOENT, parent != path else { throw SystemError(errno) }
    try makeFolder(parent)
    if mkdir(path, 0o700) == 0 { return giveToFolderOwner(path) }
    guard errno == EEXIST else { throw SystemError(errno) }
  }

  /// Opens a file, and makes it if it is missing.
  static func openOrMake(_ path: String, _ flags: Int32) throws(SystemError) -> Descriptor {
    guard geteuid() == 0, let new = try? Descriptor(opening: path, flags | O_CREAT | O_EXCL) else {
      return try Descriptor(opening: path, flags | O_CREAT)
    }
    giveToFolderOwner(path)
    return new
  }

  /// What root has just made in a user's folder, as under `sudo -E`, must not lock that user out.
  static func giveToFolderOwner(_ path: String) {
    var folder = stat()
    guard geteuid() == 0, stat(Path.folder(of: path), &folder) == 0, folder.st_uid != 0 else {
      return
    }
    lchown(path, folder.st_uid, folder.st_gid)
  }
}
