/// One key of the config. The tables of these drive the reader, the flags, the reference and the
/// schema.
package struct ConfigKey: Sendable {
  package enum Shape: Sendable {
    case text
    /// Text that is never shown.
    case secret
    /// A string, number or boolean, as it goes over the wire.
    case payload
    case topic
    /// A topic that may have the wildcards `+` and `#`.
    case filter
    case jsonPath
    case template
    /// A path, where `~` is the home and a relative one starts beside the config.
    case file
    case duration
    case durationOrFalse
    case number
    case integer(ClosedRange<Int>)
    case flag
    case choice([String])
    /// An object from payloads to words.
    case words
    /// A program and its arguments: a list, or one text that is split at spaces.
    case arguments
    case object([ConfigKey])
  }

  package var name: String
  package var shape: Shape
  /// Whether it takes a list of its shape. A single value then counts as a list of one.
  package var isList: Bool
  package var help: String
  /// The default, in words.
  package var fallback: String?

  package init(
    _ name: String, _ shape: Shape, isList: Bool = false, _ help: String,
    default fallback: String? = nil
  ) {
    self.name = name
    self.shape = shape
    self.isList = isList
    self.help = help
    self.fallback = fallback
  }
}
