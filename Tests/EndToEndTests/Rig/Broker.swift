import Foundation

/// A private Mosquitto on loopback. The options bind `port` and `socketPath`, which are the
/// product's; the rig's own clients come in by a plain port that is open to all.
final class Broker {
  struct Options {
    /// Turns TLS on.
    var certificate: Authority.Certificate?
    /// Makes the broker ask for a client certificate from this authority.
    var clientAuthority: Authority?
    /// Passwords by user name. With any, anonymous clients are refused.
    var users: [String: String] = [:]
    /// The text of an `acl_file`.
    var acl: String?
    /// More lines for the whole broker, such as `retain_available false`.
    var settings: [String] = []
  }

  let port: Int
  let socketPath: String
  private let rigPort: Int
  private let folder: String
  private let hasTLS: Bool
  private var runs: [Child] = []

  init(_ options: Options = Options()) throws {
    folder = try Scene.folder()
    port = try Socket.reserved().port
    rigPort = try Socket.reserved().port
    socketPath = "\(folder)/mqtt.sock"
    hasTLS = options.certificate != nil
    try write(configuration(options).joined(separator: "\n") + "\n", to: "\(folder)/conf")
    try start()
  }

  var url: String { "\(hasTLS ? "mqtts" : "mqtt")://127.0.0.1:\(port)" }

  /// Mosquitto's log over all its runs, with a line for each packet.
  var log: String { runs.map(\.errors).joined() }

  /// The id of each connection that the product has made, as far as the log has got.
  var clientIDs: [String] {
    log.lines.compactMap { $0.firstMatch(of: /New client connected from .* as (\S+) \(/) }
      .map { String($0.1) }.filter { !$0.hasPrefix("rig-") }
  }

  /// Waits until the product has been sent all that is retained, `count` times in all.
  func expectRead(count: Int = 1) throws {
    try waitUntil("read \(count) of the retained messages") {
      log.lines.count { $0.contains("Received UNSUBSCRIBE") && !$0.contains("from rig-") } >= count
    }
  }

  /// A new client. A `session` name should start with `rig-`.
  func client(session: String? = nil) throws -> Client {
    try Client(port: rigPort, session: session)
  }

  func start() throws {
    let path = (ProcessInfo.processInfo.environment["PATH"] ?? "") + ":/usr/sbin:/usr/local/sbin"
    let run = try Child(["mosquitto", "-c", "\(folder)/conf"], environment: ["PATH": path])
    runs.append(run)
    try run.expect(text: " running\n")
  }

  /// Retained messages and sessions survive this.
  func stop() throws {
    runs.last?.signal(SIGTERM)
    try runs.last?.wait()
  }

  func restart() throws {
    try stop()
    try start()
  }

  func freeze() { runs.last?.signal(SIGSTOP) }

  func thaw() { runs.last?.signal(SIGCONT) }

  private func configuration(_ options: Options) throws -> [String] {
    var access = ["allow_anonymous \(options.users.isEmpty)"]
    if !options.users.isEmpty {
      try write(options.users.map { "\($0):\($1)\n" }.joined(), to: "\(folder)/passwords")
      try Child.run(["mosquitto_passwd", "-U", "\(folder)/passwords"])
      access.append("password_file \(folder)/passwords")
    }
    if let acl = options.acl {
      try write(acl + "\n", to: "\(folder)/acl")
      access.append("acl_file \(folder)/acl")
    }
    var tls = options.certificate.map { ["certfile \($0.file)", "keyfile \($0.keyFile)"] } ?? []
    tls += options.clientAuthority.map { ["cafile \($0.file)", "require_certificate true"] } ?? []
    // Started by root, Mosquitto would become a user who cannot read this folder.
    let general = [
      "per_listener_settings true", "user root", "log_dest stderr", "log_type all",
      "persistence true", "persistence_location \(folder)/", "max_queued_messages 0",
    ]
    return [
      general, options.settings, ["listener \(rigPort) 127.0.0.1", "allow_anonymous true"],
      ["listener \(port) 127.0.0.1"], access, tls, ["listener 0 \(socketPath)"], access,
    ].flatMap { $0 }
  }
}
