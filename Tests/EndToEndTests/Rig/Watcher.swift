import JSON

/// A running `watch --json`.
struct Watcher {
  let child: Child

  /// The events so far, of one kind: `state`, `connection`, `warning` or `alert`.
  func events(_ kind: String) throws -> [JSONValue] {
    try child.output.lines.map { try JSONValue(parsing: Array($0.utf8)) }
      .filter { $0["event"]?.string == kind }
  }

  func states(of name: String) throws -> [String] {
    try events("state").filter { $0["name"]?.string == name }.compactMap { $0["state"]?.string }
  }

  var connections: [String] {
    get throws { try events("connection").compactMap { $0["state"]?.string } }
  }

  var warnings: [String] {
    get throws { try events("warning").compactMap { $0["message"]?.string } }
  }

  /// Waits until the newest state of `name` is `state`.
  func expect(_ name: String, _ state: String) throws {
    try wait("\(name) to be \(state)") { try states(of: name).last == state }
  }

  /// Waits until the connection has been `state` so many `times`.
  func expectConnection(_ state: String, times: Int = 1) throws {
    try wait("connection \(state) \(times) times") {
      try connections.count { $0 == state } >= times
    }
  }

  func expectWarning(containing text: String) throws {
    try wait("a warning with \"\(text)\"") { try warnings.contains { $0.contains(text) } }
  }

  /// Gives up at once if the program ends.
  func wait(_ what: String, until condition: () throws -> Bool) throws {
    try waitUntil("\(what): \(child)") {
      if try condition() { return true }
      guard child.isRunning else { throw RigError("it ended before \(what): \(child)") }
      return false
    }
  }
}
