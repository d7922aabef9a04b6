import Platform

/// Where the program keeps its own files.
package struct Paths: Equatable, Sendable {
  /// The folder of the saved readings and the log.
  package let state: String
  /// The folder of what all of a user's processes must share. It ignores XDG's variables, which
  /// cron and a terminal often disagree on.
  package let shared: String

  /// `stateFolder` is the config's `state_dir`, which moves both.
  package init(stateFolder: String?) {
    shared = stateFolder ?? "\(ThisProcess.home)/.local/state/garagectl"
    state = stateFolder ?? Self.xdgFolder("XDG_STATE_HOME") ?? shared
  }

  package var readings: String { "\(state)/state.json" }
  package var log: String { "\(state)/garagectl.log" }
  package var notes: String { "\(shared)/doors" }

  /// Our folder under an XDG variable. The standard says to ignore a relative one.
  static func xdgFolder(_ variable: String) -> String? {
    ThisProcess.variable(variable).flatMap { $0.hasPrefix("/") ? "\($0)/garagectl" : nil }
  }

  /// The lock that the writers of `path` take.
  package static func lock(for path: String) -> String {
    "\(Path.folder(of: path))/.\(Path.name(of: path)).lock"
  }

  /// A short, safe file name that stands for any text, the same in every release (FNV-1a).
  package static func digest(of text: String) -> String {
    let hash = text.utf8.reduce(UInt64(0xCBF2_9CE4_8422_2325)) {
      ($0 ^ UInt64($1)) &* 0x100_0000_01B3
    }
    return hash.padded(to: 16, radix: 16)
  }
}
