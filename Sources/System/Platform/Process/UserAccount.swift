import Glibc

/// A user of this machine.
public struct UserAccount: Sendable {
  public let name: String
  public let home: String
  private let id: uid_t
  private let group: gid_t

  /// Whether this process runs as root.
  public static var isRoot: Bool { geteuid() == 0 }
  /// Whom this process runs as.
  public static var current: UserAccount? { UserAccount(getpwuid(geteuid())) }

  public init?(named name: String) { self.init(getpwnam(name)) }

  private init?(_ entry: UnsafeMutablePointer<passwd>?) {
    guard let entry = entry?.pointee else { return nil }
    name = String(cString: entry.pw_name)
    home = String(cString: entry.pw_dir)
    id = entry.pw_uid
    group = entry.pw_gid
  }

  public var isRoot: Bool { id == 0 }

  public var ownsHome: Bool {
    var status = stat()
    return stat(home, &status) == 0 && status.st_uid == id
  }

  /// Asks the kernel, with the user's ids and groups taken on for a moment. Only root can, and only
  /// while it has one thread at work.
  public func mayRead(_ path: String) -> Bool {
    let (ownUser, ownGroup) = (geteuid(), getegid())
    var ownGroups = [gid_t](repeating: 0, count: Int(max(0, getgroups(0, nil))))
    getgroups(Int32(ownGroups.count), &ownGroups)
    defer {
      _ = seteuid(ownUser)
      _ = setegid(ownGroup)
      setgroups(ownGroups.count, ownGroups)
    }
    // If the ids cannot be taken on, the service's own start will tell.
    guard initgroups(name, group) == 0, setegid(group) == 0, seteuid(id) == 0 else { return true }
    return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0
  }
}
