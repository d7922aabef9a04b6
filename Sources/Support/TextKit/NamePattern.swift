/// A name in which `*` stands for any text and `?` for one character. Case is ignored.
public struct NamePattern: Sendable {
  private let pattern: String

  /// Nil for a plain name.
  public init?(_ text: String) {
    guard text.utf8.contains(where: { $0 == UInt8(ascii: "*") || $0 == UInt8(ascii: "?") }) else {
      return nil
    }
    pattern = text.trimmed().lowercased()
  }

  public func matches(_ name: String) -> Bool {
    let (pattern, name) = (Array(pattern), Array(name.lowercased()))
    var (inPattern, inName) = (0, 0)
    // Only the last star is ever tried again, so the cost stays low.
    var retry: (pattern: Int, name: Int)?
    while inName < name.count {
      if inPattern < pattern.count, pattern[inPattern] == "*" {
        inPattern += 1
        retry = (inPattern, inName + 1)
      } else if inPattern < pattern.count, ["?", name[inName]].contains(pattern[inPattern]) {
        inPattern += 1
        inName += 1
      } else if let next = retry {
        (inPattern, inName) = next
        retry?.name += 1
      } else {
        return false
      }
    }
    return pattern[inPattern...].allSatisfy { $0 == "*" }
  }
}
