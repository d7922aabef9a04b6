import SystemKit

/// The way to the user for what is no event: faults of our own files, and `--verbose`.
package final class Diagnostics {
  /// A view that owns the screen replaces this.
  package var warn: (String) -> Void
  /// Shows a step or a message; nil without `--verbose`.
  package var trace: ((String) -> Void)?
  private var hasWarnedOfStateFolder = false
  private var given: Set<String> = []

  package init(warn: @escaping (String) -> Void) { self.warn = warn }

  func warnOnce(_ text: String) { if given.insert(text).inserted { warn(text) } }
  func hasWarned(_ text: String) -> Bool { given.contains(text) }

  /// A full or read-only folder costs one warning, however many files it fails.
  package func warn(of error: SystemError, in paths: Paths) {
    guard !hasWarnedOfStateFolder else { return }
    hasWarnedOfStateFolder = true
    warn("cannot save readings or the log in \(paths.shared.escaped): \(Paths.explain(error))")
  }
}
