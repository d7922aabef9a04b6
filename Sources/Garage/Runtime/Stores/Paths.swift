import SystemKit

/// Where the program keeps its own files.
package struct Paths: Equatable, Sendable {
  /// The state folder, which all of a user's processes share. It ignores XDG's variables, which
  /// cron and a terminal often disagree on.
  package let shared: String
  /// Where releases before 2.0 kept the readings, the log and the history, if that was elsewhere.
  let former: String?

  /// `stateFolder` is the config's `state_dir`.
  package init(stateFolder: String?, _ processes: any Processes) {
    shared = stateFolder ?? "\(processes.home)/.local/state/garagectl"
    former = stateFolder == nil ? Self.xdgFolder("XDG_STATE_HOME", processes) : nil
  }

  package var readings: String { "\(shared)/state.json" }
  package var log: String { "\(shared)/garagectl.log" }
  package var history: String { "\(shared)/history.sqlite" }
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
