import SystemKit

/// Where the program keeps its own files.
package struct Paths: Equatable, Sendable {
  /// The folder of the saved readings and the log.
  package let state: String
  /// The folder of what all of a user's processes must share. It ignores XDG's variables, which
  /// cron and a terminal often disagree on.
  package let shared: String

  /// `stateFolder` is the config's `state_dir`, which moves both.
  package init(stateFolder: String?, _ processes: any Processes) {
    shared = stateFolder ?? "\(processes.home)/.local/state/garagectl"
    state = stateFolder ?? Self.xdgFolder("XDG_STATE_HOME", processes) ?? shared
  }

  package var readings: String { "\(state)/state.json" }
  package var log: String { "\(state)/garagectl.log" }
  package var history: String { "\(state)/history.sqlite" }
  package var doors: String { "\(shared)/doors" }

  /// Why a file of ours cannot be written and, if the folder itself is at fault, the way out.
  package static func explain(_ error: SystemError) -> String {
    "\(error)"
      + (error.isUnusableFolder
        ? "; set state_dir in the config to a folder that you can write" : "")
  }

  /// Our folder under an XDG variable. The standard says to ignore a relative one.
  static func xdgFolder(_ variable: String, _ processes: any Processes) -> String? {
    processes.variable(variable).flatMap { $0.hasPrefix("/") ? "\($0)/garagectl" : nil }
  }

}
