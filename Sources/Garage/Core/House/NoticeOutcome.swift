/// What became of a notice, for the history.
package struct NoticeOutcome: Equatable, Sendable {
  package enum Kind: String, Sendable {
    /// It was due, and something kept it from being sent.
    case held
    case delivered
    /// A first try has failed.
    case delayed
    case lost
  }

  package let kind: Kind
  /// The devices that it is about.
  package let names: [String]
  /// Whether the notice only tells of a change. There may be very many of those.
  package let isRoutine: Bool
  package let text: String

  package init(_ kind: Kind, names: [String], isRoutine: Bool, _ text: String) {
    self.kind = kind
    self.names = names
    self.isRoutine = isRoutine
    self.text = text
  }
}
