import Foundation
import JSON
import Testing

/// A user's empty home folder and a private broker, in which the real program runs.
final class Home {
  /// The program that was built beside the tests, unless `$GARAGECTL` names another.
  static let program: String =
    ProcessInfo.processInfo.environment["GARAGECTL"]
    ?? URL(filePath: "/proc/self/exe").resolvingSymlinksInPath().deletingLastPathComponent()
    .appending(path: "garagectl").path

  /// The root of the repository.
  static let project: String =
    "/" + #filePath.split(separator: "/").dropLast(4).joined(separator: "/")

  let path: String
  /// All that the program gets of an environment. Tests may change it.
  var environment: [String: String]
  private let options: Broker.Options
  private var startedBroker: Broker?
  private var publisher: Client?

  init(broker options: Broker.Options = Broker.Options()) throws {
    self.options = options
    path = try Scene.folder()
    environment = [
      "HOME": path, "PATH": "\(path)/bin:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8",
      "TZ": "UTC",
    ]
    environment["LD_LIBRARY_PATH"] = ProcessInfo.processInfo.environment["GARAGECTL_LIBRARIES"]
  }

  /// It starts when it is first needed.
  var broker: Broker {
    get throws {
      let broker = try startedBroker ?? Broker(options)
      startedBroker = broker
      return broker
    }
  }

  var configFile: String { "\(path)/.config/garagectl/config.json" }
  var stateFolder: String { "\(path)/.local/state/garagectl" }
  var stateFile: String { "\(stateFolder)/state.json" }
  /// The rolling log's text; empty if there is none.
  var log: String { (try? read("\(stateFolder)/garagectl.log")) ?? "" }

  /// Writes the config. Its broker is this home's, unless it has a URL or is given one.
  func configure(_ config: JSONValue, url: String? = nil) throws {
    var config = config
    if config["broker"]?["url"] == nil {
      let address: JSONValue = ["url": .string(try url ?? broker.url)]
      config["broker"] = address.merging(config["broker"] ?? [:])
    }
    try write(config.pretty, to: configFile)
  }

  /// Puts a shell script on the program's `PATH`, and returns its path.
  @discardableResult
  func script(_ name: String, _ body: String) throws -> String {
    // Another process writes it: a file that one of our threads has open cannot be run.
    let file = "\(path)/bin/\(name)"
    try Child.run(["install", "-D", "/dev/stdin", file], input: "#!/bin/sh\n\(body)\n")
    return file
  }

  func door(
    _ name: String = "left", state: String? = "closed",
    _ behaviour: ScriptedDoor.Behaviour = .reporting()
  ) throws -> ScriptedDoor {
    try ScriptedDoor(as: broker.client(), name: name, state: state, behaviour)
  }

  func proxy(stalled: Bool = false) throws -> Proxy { try Proxy(to: broker.port, stalled: stalled) }

  /// Returns once the broker has the message.
  func publish(_ topic: String, _ text: String, retain: Bool = false) throws {
    let client = try publisher ?? broker.client()
    publisher = client
    try client.publish(topic, text, retain: retain)
  }

  func retain(_ topic: String, _ text: String) throws { try publish(topic, text, retain: true) }

  func start(_ arguments: String..., input: String = "", terminal: Child.Terminal? = nil) throws
    -> Child
  {
    try start(arguments, input: input, terminal: terminal)
  }

  func start(_ arguments: [String], input: String = "", terminal: Child.Terminal? = nil) throws
    -> Child
  {
    var environment = environment
    if terminal != nil, environment["TERM"] == nil { environment["TERM"] = "xterm-256color" }
    return try Child(
      [Self.program] + arguments, environment: environment, folder: path, input: input,
      terminal: terminal)
  }

  /// Runs the program to its end, and expects its exit code.
  @discardableResult
  func run(
    _ arguments: String..., input: String = "", exits code: Int32 = 0,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Child {
    try run(arguments, input: input, exits: code, sourceLocation: sourceLocation)
  }

  @discardableResult
  func run(
    _ arguments: [String], input: String = "", exits code: Int32 = 0,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Child {
    try start(arguments, input: input).expect(exit: code, sourceLocation: sourceLocation)
  }

  /// Starts `watch --json`, and returns once it has subscribed.
  func watch(_ arguments: String...) throws -> Watcher {
    let watcher = Watcher(child: try start(["watch", "--json"] + arguments))
    try watcher.expectConnection("up")
    return watcher
  }
}

extension Child {
  /// Waits for the end, and expects its exit code.
  @discardableResult
  func expect(exit code: Int32, sourceLocation: SourceLocation = #_sourceLocation) throws -> Child {
    let actual = try wait()
    #expect(actual == code, "\(self)", sourceLocation: sourceLocation)
    return self
  }

  /// The output as one JSON value.
  var json: JSONValue {
    get throws { try JSONValue(parsing: outputBytes) }
  }
}

func read(_ path: String) throws -> String {
  String(decoding: try Data(contentsOf: URL(filePath: path)), as: UTF8.self)
}

/// Writes a file for the user alone, making its folders.
func write(_ text: String, to path: String) throws {
  let url = URL(filePath: path)
  try FileManager.default.createDirectory(
    at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
  try Data(text.utf8).write(to: url)
  chmod(path, 0o600)
}
