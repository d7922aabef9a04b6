import Foundation
import JSON
import Testing

/// A command notifier that writes down what it is told.
struct Hook {
  let name: String
  let program: String
  private let file: String

  /// `then` is more of the script, for after it has written.
  init(_ name: String = "hook", in home: Home, then: String = "") throws {
    self.name = name
    file = "\(home.path)/\(name).calls"
    program = try home.script(
      name,
      """
      cat >>'\(file).json'
      printf '%s\\n' "$GARAGECTL_EVENT $GARAGECTL_NAME $GARAGECTL_STATE<$GARAGECTL_PREVIOUS" \
      >>'\(file)'
      \(then)
      """)
  }

  var entry: JSONValue {
    ["name": .string(name), "type": "command", "command": [.string(program)]]
  }

  /// Each call as `EVENT NAME STATE<PREVIOUS`.
  var calls: [String] { ((try? read(file)) ?? "").lines }

  var inputs: [JSONValue] {
    get throws { try read(file + ".json").lines.map { try JSONValue(parsing: Array($0.utf8)) } }
  }

  func expect(_ call: String, times: Int = 1) throws {
    try waitUntil("\(call) among \(calls)") { calls.count { $0.hasPrefix(call) } >= times }
  }
}

extension Watcher {
  /// Ends it as systemd would.
  func end() throws {
    child.signal(SIGTERM)
    try child.expect(exit: 0)
  }
}
