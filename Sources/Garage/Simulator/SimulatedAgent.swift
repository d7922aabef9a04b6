import JSON

/// The agent of an Electric Imp MatrixClock. Serve its `answer` with a `WebServer`.
package final class SimulatedAgent {
  package let id: String
  /// The agent answers, and takes commands, whether or not its device is connected.
  package var isDeviceConnected: Bool = true
  /// Called for each accepted command.
  package var commandReceived: (_ path: String, _ body: String) -> Void = { _, _ in }
  private var settings: JSONValue = SimulatedAgent.factorySettings

  private static let factorySettings: JSONValue = [
    "mode": true, "bright": 15, "world": ["utc": false], "on": true,
  ]

  package init(id: String) { self.id = id }

  package func answer(_ request: WebServer.Request) -> WebServer.Answer {
    guard request.path.hasPrefix("/\(id)/") else { return .reply(status: 404, body: "") }
    let path = String(request.path.dropFirst(id.count + 1))
    switch (request.method, path) {
    case ("GET", "/controller/info"):
      return json(["appcode": "0028C36B-444A-408D-B862-F8E4C17CB6D6", "watchsupported": "true"])
    case ("GET", "/controller/state"), ("GET", "/settings"): return json(state)
    case ("GET", "/status"): return json(["isconnected": .bool(isDeviceConnected)])
    case ("POST", "/settings"), ("POST", "/action"):
      guard let command = try? JSONValue(parsing: Array(request.body.utf8)) else {
        return .reply(status: 400, body: "Bad data posted")
      }
      commandReceived(path, request.body)
      guard path == "/action" else { return change(by: command) }
      if command["action"] == "reset" { settings = Self.factorySettings }
      return .reply(status: 200, body: "OK")
    default: return .reply(status: 404, body: "")
    }
  }

  private var state: JSONValue {
    var state = settings
    state["isconnected"] = .bool(isDeviceConnected)
    return state
  }

  private func change(by command: JSONValue) -> WebServer.Answer {
    if let isOn = command["setlight"]?.bool { settings["on"] = .bool(isOn) }
    if let is24Hour = command["setmode"]?.bool { settings["mode"] = .bool(is24Hour) }
    if let level = command["setbright"]?.string.flatMap(Int.init) {
      settings["bright"] = JSONValue(level)
    }
    return json(state)
  }

  private func json(_ value: JSONValue) -> WebServer.Answer {
    .reply(status: 200, body: value.compact)
  }
}
