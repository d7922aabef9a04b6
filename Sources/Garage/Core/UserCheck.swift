import TextKit

/// The config's `login` section: how the user is checked, and for what.
package struct UserCheck: Equatable, Sendable {
  /// What may need a login. `stop` never does.
  package enum Scope: String, CaseIterable, Sendable {
    case dashboard, open, close, trigger
  }

  package var scope: Set<Scope> = Set(Scope.allCases)
  /// A program that exits 0 to let the user in. Without one, it is a fingerprint.
  package var command: [String]?
  package var timeout: Seconds = 30

  package init() {}

  package func guards(_ command: DoorCommand) -> Bool {
    // A position may lie above the door or below it.
    let verbs = command.position == nil ? [command.verb] : [.open, .close]
    return !command.isDryRun
      && verbs.compactMap { Scope(rawValue: $0.rawValue) }.contains(where: scope.contains)
  }
}
