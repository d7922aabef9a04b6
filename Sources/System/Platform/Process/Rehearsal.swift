import Glibc

/// Marks the programs that a test of a notifier starts, and all that they start in turn.
public enum Rehearsal {
  /// For scripts to look at.
  private static let variable = "GARAGECTL_TEST"
  /// `env -i` loses a variable. Linux hands the limit on file locks down too, and never enforces it.
  private static let limit = Int32(__RLIMIT_LOCKS.rawValue)
  private static let mark: rlim_t = 0x7E57_D00A

  public static var isUnderWay: Bool {
    var current = rlimit()
    getrlimit(limit, &current)
    return ThisProcess.variable(variable) == "1" || current.rlim_cur == mark
  }

  public static func begin() {
    setenv(variable, "1", 1)
    var current = rlimit()
    getrlimit(limit, &current)
    current.rlim_cur = mark
    setrlimit(limit, &current)
  }
}
