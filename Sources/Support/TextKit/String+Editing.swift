extension StringProtocol {
  /// The text without the scalars at either end that match `isPadding`.
  public func trimmed(
    _ isPadding: (Unicode.Scalar) -> Bool = { $0.properties.isWhitespace }
  ) -> String {
    var scalars = Substring(self).unicodeScalars
    while let first = scalars.first, isPadding(first) { scalars.removeFirst() }
    while let last = scalars.last, isPadding(last) { scalars.removeLast() }
    return String(scalars)
  }

  /// The rest of the text, if it starts with `prefix`.
  public func after(prefix: String) -> String? {
    hasPrefix(prefix) ? String(dropFirst(prefix.count)) : nil
  }

  /// At most `limit` Unicode scalars, ending in an ellipsis if some were cut.
  public func clipped(to limit: Int) -> String {
    guard utf8.count > limit, case let scalars = Substring(self).unicodeScalars,
      scalars.count > limit
    else { return String(self) }
    return String(scalars.prefix(Swift.max(0, limit - 1))) + "…"
  }

  /// The text with its first letter in upper case.
  public var capitalizedFirst: String { prefix(1).uppercased() + dropFirst() }
}

extension Substring.UnicodeScalarView {
  /// Removes and returns the leading scalars that match `isWanted`.
  public mutating func take(while isWanted: (Unicode.Scalar) -> Bool) -> String {
    let taken = prefix(while: isWanted)
    self = self[taken.endIndex...]
    return String(taken)
  }
}

extension BinaryInteger {
  /// The digits, filled up with leading zeros to `width`.
  public func padded(to width: Int, radix: Int = 10) -> String {
    let digits = String(self, radix: radix)
    return String(repeating: "0", count: Swift.max(0, width - digits.count)) + digits
  }
}

extension Collection where Element == String {
  /// A list for a sentence: "a, b or c".
  public func listed(conjunction: String = "or") -> String {
    let items = Array(self)
    guard items.count > 1, let last = items.last else { return items.first ?? "" }
    return items.dropLast().joined(separator: ", ") + " \(conjunction) " + last
  }

  /// `a, b and c`. Of more than nine, the first eight are named and the rest are counted.
  public func listedBriefly(conjunction: String = "and") -> String {
    let items = Array(self)
    return (items.count > 9 ? items.prefix(8) + ["\(items.count - 8) more"] : items[...])
      .listed(conjunction: conjunction)
  }
}

extension Int {
  /// `1 step`, or `2 steps`.
  public func counting(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }
}

extension Double {
  /// Reads a finite decimal number. `Double.init` also takes "nan", "inf" and hexadecimal.
  public init?(decimal text: some StringProtocol) {
    // As a concrete type it needs no look-up of generic metadata, which would slow every start.
    let text = String(text)
    guard text.utf8.allSatisfy({ "0123456789+-.eE".utf8.contains($0) }),
      let number = Double(text), number.isFinite
    else { return nil }
    self = number
  }

  /// The shortest text for the number, with no ".0" on a whole one.
  public var plainText: String {
    Int(exactly: self).map { String($0) } ?? description
  }
}
