extension Double {
  /// Reads a number as sensors send it: `4.6`, `4,6`, `4.6 ℃` or `-76dBm`. A code such as `12345A`
  /// is none.
  public init?(reading text: String) {
    // Most words are told by their first letter.
    guard let lead = text.utf8.first, !(0x41...0x7A).contains(lead) else { return nil }
    if let plain = Double(decimal: text) {
      self = plain
      return
    }
    guard text.utf8.count <= 40, let first = text.first, first.isNumber || "+-−".contains(first),
      text.count < 5 || !text.allSatisfy(\.isHexDigit)
    else { return nil }
    let digits = text.prefix { "0123456789+-−.,".contains($0) }
    let unit = text.dropFirst(digits.count).trimmed()
    let isUnit = unit.allSatisfy { $0.isLetter || $0.isSymbol || "%‰/²³".contains($0) }
    guard isUnit, digits.last?.isNumber == true else { return nil }
    self.init(decimal: String(digits.map { $0 == "," ? "." : $0 == "−" ? "-" : $0 }))
  }
}
