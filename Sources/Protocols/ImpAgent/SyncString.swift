import TextKit

/// The list of devices as the Controller app hands it to its watch: a name, an agent ID and an
/// app code on a line each, and then an empty line.
package enum SyncString {
  package struct Entry: Equatable, Sendable {
    package let name: String
    package let agentID: String
    /// Empty if the app is not known.
    package let appCode: String

    package init(name: String, agentID: String, appCode: String) {
      self.name = name
      self.agentID = agentID
      self.appCode = appCode
    }
  }

  /// A malformed line. The message never quotes it, since it may hold a secret agent ID.
  package struct Fault: Error, Equatable, CustomStringConvertible {
    package let line: Int
    let expected: String

    package var description: String { "line \(line) must be \(expected)" }
  }

  package static func text(of entries: [Entry]) -> String {
    entries.map { "\($0.name.escaped)\n\($0.agentID)\n\($0.appCode)\n\n" }.joined()
  }

  /// Forgives what a shell or an editor does to the text: CRLF, a BOM, lost final line breaks.
  package static func entries(in text: String) throws(Fault) -> [Entry] {
    var lines = text.split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }
      .map { $0.trimmed { $0.properties.isWhitespace || $0 == "\u{FEFF}" } }
    while lines.last?.isEmpty == true { lines.removeLast() }
    if lines == ["clear"] { return [] }
    var entries: [Entry] = []
    for start in stride(from: 0, to: lines.count, by: 4) {
      func line(_ offset: Int, _ expected: String, _ isValid: (String) -> Bool) throws(Fault)
        -> String
      {
        let text = lines.dropFirst(start + offset).first ?? ""
        guard isValid(text) else { throw Fault(line: start + offset + 1, expected: expected) }
        return text
      }
      entries.append(
        Entry(
          name: try line(0, "a device's name") { !$0.isEmpty && $0.escaped == $0 },
          agentID: try line(1, "an agent ID", \.isPlainToken),
          appCode: try line(2, "an app code, or empty") { $0.isEmpty || $0.isPlainToken }))
      _ = try line(3, "empty, to end the device", \.isEmpty)
    }
    return entries
  }
}
