/// How a command ends. With several devices the highest wins.
package enum ExitCode: Int32, Comparable, CaseIterable, Sendable {
  case done, no, usage, noState, unreachable, refused, unconfirmed

  package var meaning: String {
    switch self {
    case .done: "Done, or yes."
    case .no: "No, or it did not happen in time, or doctor found a fault."
    case .usage: "Bad usage, or the config cannot be read or saved."
    case .noState: "No current state: unknown, waiting or offline. Nothing was sent."
    case .unreachable:
      "The broker or device is unreachable, or it refused the login. Nothing was sent."
    case .refused: "Refused by a door rule or a guard. Nothing was sent."
    case .unconfirmed: "A command went out, or may have, and was not confirmed."
    }
  }

  package static func < (left: ExitCode, right: ExitCode) -> Bool { left.rawValue < right.rawValue }
}

/// What ends a command early: one line with the cause and the way out.
package struct Failure: Error, Equatable, Sendable {
  package var code: ExitCode
  package var message: String

  package init(_ code: ExitCode, _ message: String) {
    self.code = code
    self.message = message
  }
}
