import JSON
import TextKit

/// What is wrong with `apps.json`, or with what is asked of an app.
package struct AppsError: Error, Equatable, CustomStringConvertible {
  package let description: String
}

extension AgentApp {
  /// Reads an entry of `apps.json`. What it leaves out comes from the known app with its code.
  init(_ entry: AppsEntry, known: AppCatalog) throws(AppsError) {
    let code = try entry.text("code")
    self = known.apps.first { $0.has(code: code) } ?? AgentApp(code: code, name: "")
    name = try entry.text("name")
    icon = try entry.optional("icon", "text", \.string) ?? icon
    if entry.has("state_path") { statusPath = try entry.path("state_path") }
    statusFields = try entry.optional("state_fields", "a list of names", Self.names) ?? statusFields
    actions = try entry.list("actions")?.map(Action.init) ?? actions
    controls = try entry.list("controls")?.map(Control.init) ?? controls
  }

  func has(code: String) -> Bool { self.code.lowercased() == code.lowercased() }

  private static func names(in value: JSONValue) -> [String]? {
    value.array.flatMap { $0.allSatisfy { $0.string != nil } ? $0.compactMap(\.string) : nil }
  }
}

extension AgentApp.Command {
  fileprivate init(_ entry: AppsEntry) throws(AppsError) {
    path = try entry.path("path")
    body = try entry.optional("body", "an object") { $0.members.map(JSONValue.object) } ?? [:]
  }
}

extension AgentApp.Action {
  fileprivate init(_ entry: AppsEntry) throws(AppsError) {
    try entry.allow(["name", "path", "body", "wipes_settings"])
    name = try entry.text("name")
    command = try AgentApp.Command(entry)
    wipesSettings = try entry.optional("wipes_settings", "true or false", \.bool) ?? false
  }
}

extension AgentApp.Control {
  fileprivate init(_ entry: AppsEntry) throws(AppsError) {
    try entry.allow([
      "name", "path", "body", "key", "json_path", "min", "max", "as_text", "payload_on",
      "payload_off",
    ])
    name = try entry.text("name")
    command = try AgentApp.Command(entry)
    key = try entry.text("key")
    statusPath = try entry.optional("json_path", "a path such as world.utc") {
      $0.string.flatMap(JSONPath.init)
    }
    guard entry.has("min") || entry.has("max") else {
      values = .onOff(
        on: entry.value["payload_on"] ?? true, off: entry.value["payload_off"] ?? false)
      return
    }
    let least = try entry.optional("min", "a whole number", \.int) ?? 0
    let most = try entry.required("max", "a whole number over min") {
      $0.int.flatMap { $0 > least ? $0 : nil }
    }
    let asText = try entry.optional("as_text", "true or false", \.bool) ?? false
    values = .whole(least...most, asText: asText)
  }
}

/// An object of `apps.json`, with its path in the file for error messages.
struct AppsEntry {
  let value: JSONValue
  var place: String = ""

  func has(_ key: String) -> Bool { value[key] != nil }

  func required<Value>(_ key: String, _ expected: String, _ read: (JSONValue) -> Value?)
    throws(AppsError) -> Value
  {
    guard let result = value[key].flatMap(read) else {
      throw AppsError(description: "\(place)\(key) must be \(expected)")
    }
    return result
  }

  func optional<Value>(_ key: String, _ expected: String, _ read: (JSONValue) -> Value?)
    throws(AppsError) -> Value?
  {
    has(key) ? try required(key, expected, read) : nil
  }

  func text(_ key: String) throws(AppsError) -> String {
    try required(key, "one line of text") {
      $0.string.flatMap { $0.isEmpty || $0.escaped != $0 ? nil : $0 }
    }
  }

  func path(_ key: String) throws(AppsError) -> String {
    try required(key, "a path such as /settings") {
      $0.string.flatMap { $0.hasPrefix("/") && WebAddress("http://agent" + $0) != nil ? $0 : nil }
    }
  }

  func list(_ key: String) throws(AppsError) -> [AppsEntry]? {
    try optional(key, "a list", \.array)?.enumerated().map {
      AppsEntry(value: $1, place: "\(place)\(key)[\($0)].")
    }
  }

  /// Rejects unknown keys, so that a misspelt `wipes_settings` is noticed.
  func allow(_ keys: [String]) throws(AppsError) {
    guard let stray = value.members?.first(where: { !keys.contains($0.key) })?.key else { return }
    let advice = stray.nearest(in: keys).map { "did you mean \($0)?" } ?? "use \(keys.listed())"
    throw AppsError(description: "\(place)\(stray.clipped(to: 40).escaped) is not a key; \(advice)")
  }
}
