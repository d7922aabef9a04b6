import JSON

package enum Pane: String, CaseIterable, Sendable {
  case log, messages
}

/// What the dashboard remembers between runs.
package struct Memory: Equatable, Sendable {
  package var screen: String?
  package var panes: Set<Pane> = []
  /// Whether each device is one line, and not a tile.
  package var isList: Bool = false
  /// Where the log was last mailed.
  package var mailAddress: String = ""
  /// The Bricklets and agents that the user has disconnected.
  var disconnected: Set<String> = []

  /// Takes whatever of `json` makes sense.
  package init(json: JSONValue = .null) {
    screen = json["screen"]?.string
    panes = Set((json["panes"]?.array ?? []).compactMap { $0.string.flatMap(Pane.init) })
    isList = json["list"]?.bool ?? false
    mailAddress = json["mail"]?.string ?? ""
    disconnected = Set((json["disconnected"]?.array ?? []).compactMap(\.string))
  }

  package var json: JSONValue {
    [
      "screen": JSONValue(screen), "panes": .array(shownPanes.map { .string($0.rawValue) }),
      "mail": .string(mailAddress), "list": .bool(isList),
      "disconnected": .array(disconnected.sorted().map(JSONValue.string)),
    ]
  }

  var shownPanes: [Pane] { Pane.allCases.filter(panes.contains) }
}
