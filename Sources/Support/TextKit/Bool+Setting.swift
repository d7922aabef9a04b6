extension Bool {
  /// Reads any of the usual words for yes and no.
  public init?(setting text: String) {
    switch text.trimmed().lowercased() {
    case "true", "yes", "on", "1": self = true
    case "false", "no", "off", "0": self = false
    default: return nil
    }
  }
}
