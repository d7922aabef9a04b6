import Foundation
import JSON

/// A broker that is not Mosquitto, on loopback until the test ends.
struct OtherBroker {
  enum Kind: String, CaseIterable {
    case nats, activeMQ, ejabberd
  }

  let port: Int
  /// ejabberd wants a user at one of its hosts, with any password.
  private let username: String?

  init(_ kind: Kind) throws {
    port = try Socket.reserved().port
    username = kind == .ejabberd ? "u@localhost" : nil
    let folder = try Scene.folder()
    let server =
      switch kind {
      case .nats: try Self.startNATS(on: port, in: folder)
      case .activeMQ: try Self.startActiveMQ(on: port, in: folder)
      case .ejabberd: try Self.startEjabberd(on: port, in: folder)
      }
    try waitUntil("\(kind) to listen: \(server)", timeout: 180) {
      guard server.isRunning else { throw RigError("\(kind) ended: \(server)") }
      return (try? Socket.connected(to: port)) != nil
    }
  }

  func client() throws -> Client { try Client(port: port, username: username) }

  /// A config for this broker, with `sections` on top.
  func config(_ sections: JSONValue = [:], version: String = "3.1.1") -> JSONValue {
    var config: JSONValue = [
      "broker": ["url": .string("mqtt://127.0.0.1:\(port)"), "protocol": .string(version)]
    ]
    config["account"] = username.map { ["username": .string($0), "password": "any"] }
    return config.merging(sections)
  }

  private static func startNATS(on port: Int, in folder: String) throws -> Child {
    let settings = """
      server_name: test
      listen: "127.0.0.1:\(try Socket.reserved().port)"
      jetstream { store_dir: "\(folder)", max_memory_store: 64MB, max_file_store: 64MB }
      mqtt { listen: "127.0.0.1:\(port)" }
      """
    try write(settings, to: "\(folder)/conf")
    let program = try Outside.file("usr/sbin/nats-server", from: "brokers")
    return try Child([program, "-c", "\(folder)/conf"])
  }

  private static func startActiveMQ(on port: Int, in folder: String) throws -> Child {
    let libraries = try [
      "activemq-broker", "activemq-client", "activemq-mqtt", "activemq-openwire-legacy",
      "geronimo-j2ee-management-1.1-spec", "geronimo-jms_1.1_spec", "geronimo-jta-1.2-spec",
      "hawtbuf", "hawtdispatch", "hawtdispatch-transport", "jackson-annotations", "jackson-core",
      "jackson-databind", "mqtt-client", "slf4j-api", "slf4j-simple",
    ].map { try Outside.file("usr/share/java/\($0).jar", from: "brokers") }
    return try Child(
      [
        "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp",
        libraries.joined(separator: ":"), "\(Home.project)/Tests/Outside/ActiveMQ.java",
        String(port),
      ], folder: folder)
  }

  private static func startEjabberd(on port: Int, in folder: String) throws -> Child {
    let settings = """
      hosts: [localhost]
      auth_method: [anonymous]
      anonymous_protocol: both
      acme: {auto: false}
      listen: [{port: \(port), ip: "127.0.0.1", module: mod_mqtt}]
      modules: {mod_mqtt: {}}
      """
    try write(settings, to: "\(folder)/ejabberd.yml")
    let libraries = try Outside.file("usr/lib", from: "brokers")
    let root = "\(libraries)/erlang"
    let entry = { (folder: String, isWanted: (String) -> Bool) in
      "\(folder)/"
        + (try FileManager.default.contentsOfDirectory(atPath: folder).first(where: isWanted) ?? "")
    }
    // Debian's `erl` only sets these, to the places where it would be installed.
    let programs = try entry(root) { $0.hasPrefix("erts-") } + "/bin"
    let environment = [
      "ROOTDIR": root, "BINDIR": programs, "EMU": "beam", "PROGNAME": "erl", "HOME": folder,
      "PATH": "/usr/bin:/bin", "ERL_LIBS": try entry(libraries) { $0.contains("-linux-") },
      "EJABBERD_CONFIG_PATH": "\(folder)/ejabberd.yml", "EJABBERD_LOG_PATH": "\(folder)/log",
    ]
    return try Child(
      ["\(programs)/erlexec", "+S", "1", "+sbwt", "none", "-noinput", "-s", "ejabberd"],
      environment: environment, folder: folder)
  }
}
