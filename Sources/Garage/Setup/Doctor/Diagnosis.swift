/// One result of `doctor`.
package struct Diagnosis: Equatable, Sendable {
  package enum Level: String, Sendable {
    case ok
    /// Worth knowing, though it may be meant.
    case note
    case fault
  }

  package let level: Level
  package let subject: String
  /// What was found and, unless it is fine, the fix.
  package let text: String

  package init(_ level: Level, _ subject: String, _ text: String) {
    self.level = level
    self.subject = subject
    self.text = text
  }
}
