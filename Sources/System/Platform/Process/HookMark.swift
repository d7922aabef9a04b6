import Glibc

/// Marks the programs that a notifier starts, and all that they start in turn.
public enum HookMark: UInt {
  case test = 0x7E57_D00A
  case real = 0x7E57_D00B

  /// `env -i` loses a variable. Linux hands the limit on file locks down too, and never enforces it.
  private static let limit = Int32(__RLIMIT_LOCKS.rawValue)

  /// The mark that this process has.
  public static var current: HookMark? {
    if ThisProcess.variable("GARAGECTL_TEST") == "1" { return .test }
    var value = rlimit()
    getrlimit(limit, &value)
    return HookMark(rawValue: UInt(value.rlim_cur))
      ?? ThisProcess.variable("GARAGECTL_EVENT").map { _ in .real }
  }

  /// For all the programs that this process starts from now on.
  public func handDown() {
    if self == .test { setenv("GARAGECTL_TEST", "1", 1) }
    var value = rlimit()
    getrlimit(Self.limit, &value)
    value.rlim_cur = rlim_t(rawValue)
    setrlimit(Self.limit, &value)
  }
}
