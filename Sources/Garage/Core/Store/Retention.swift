/// Whether a device has the broker keep what it says, as far as read-backs have shown.
enum Retention {
  case unknown, always, sometimes, never

  /// What the broker's store holds, where that is not the last live message.
  enum Stored {
    /// What it held before.
    case same
    /// Something that we heard live, before the last.
    case earlierWord
    case newWord
  }

  /// Which is newer: the stored message or the live one? Only a client that is behind loses
  /// messages. Where the table has no answer, both are in doubt.
  func isNewer(_ stored: Stored, mayHaveDropped: Bool) -> Bool? {
    switch (stored, self, mayHaveDropped) {
    case (.same, _, false), (.earlierWord, _, false), (.same, .never, _): false
    case (_, .always, _), (.newWord, .unknown, _), (.newWord, .sometimes, _): true
    default: nil
    }
  }
}
