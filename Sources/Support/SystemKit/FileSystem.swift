import JSON
import TextKit

/// Whole files, and locks between processes.
public protocol FileSystem {
  /// Fails past `limit` bytes.
  func read(_ path: String, limit: Int) throws(SystemError) -> [UInt8]
  /// A reader sees the old file or the new one, whole. `durably` also waits for the disk.
  func replace(_ path: String, with bytes: [UInt8], durably: Bool) throws(SystemError)
  func append(_ bytes: [UInt8], to path: String) throws(SystemError)
  func move(_ path: String, to destination: String) throws(SystemError)
  func remove(_ path: String)
  func info(_ path: String) -> FileInfo?
  func names(in folder: String) -> [String]
  /// Takes a plain file from other users, but not from a group that it was given to on purpose.
  /// Returns whether that changed it.
  func makePrivate(_ path: String) throws(SystemError) -> Bool
  /// The one spelling of a path that exists: no symlink, no `..`.
  func canonical(_ path: String) -> String
  /// Takes a lock that lasts until it is cancelled or its holder dies. Fails with `wouldBlock` if
  /// another process keeps it for longer than `timeout`, as a stopped one would for ever.
  func lock(_ path: String, timeout: Seconds) throws(SystemError) -> Cancellable
  /// Calls `changed` when a file in the folders may have been saved. It can miss changes.
  func watch(_ folders: [String], changed: @escaping () -> Void) -> Cancellable?
}

extension FileSystem {
  /// Takes the lock that all writers of `path` share.
  public func lock(for path: String, timeout: Seconds) throws(SystemError) -> Cancellable {
    try lock(Path.lock(for: path), timeout: timeout)
  }

  /// Nil for a file that is missing, damaged or longer than `limit` bytes.
  public func json(at path: String, limit: Int) -> JSONValue? {
    try? JSONValue(parsing: read(path, limit: limit))
  }

  public func save(_ json: JSONValue, to path: String, durably: Bool = false) throws(SystemError) {
    try replace(path, with: Array((json.compact + "\n").utf8), durably: durably)
  }
}

/// Enough about a file to tell whether it changed.
public struct FileInfo: Equatable, Sendable {
  public enum Kind: Sendable {
    case regular, folder, special
  }

  public let kind: Kind
  public let inode: UInt64
  public let size: Int
  public let permissions: UInt32
  public let modified: Seconds

  public init(_ kind: Kind, inode: UInt64, size: Int, permissions: UInt32, modified: Seconds) {
    self.kind = kind
    self.inode = inode
    self.size = size
    self.permissions = permissions
    self.modified = modified
  }
}
