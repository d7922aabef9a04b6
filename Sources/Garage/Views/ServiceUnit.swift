import TextKit

/// The systemd unit that runs the watcher.
package struct ServiceUnit: Equatable, Sendable {
  package static let heading: String = "# Written by `garagectl service install`."

  package var program: String
  package var configFile: String
  /// Whom a system unit runs as. Nil for a user unit.
  package var user: String?
  package var environment: [String: String] = [:]
  /// Whether children may gain privileges, as most sendmail programs must.
  package var runsSendmail: Bool = false

  package init(program: String, configFile: String) {
    self.program = program
    self.configFile = configFile
  }

  /// Why systemd would not take the program's path.
  package var fault: String? {
    let isPlain = !program.unicodeScalars.contains {
      $0.isControl || "\"'\\".unicodeScalars.contains($0)
    }
    return isPlain ? nil : "systemd cannot run \(program.quoted); move it to a plainer path"
  }

  /// How a unit spells its config's path.
  package static func spelling(ofConfig path: String) -> String { word(path, doubling: "%$") }

  /// The target that starts it.
  package static func target(isSystem: Bool) -> String {
    isSystem ? "multi-user.target" : "default.target"
  }

  package var text: String {
    let network = user == nil ? "" : "Wants=network-online.target\nAfter=network-online.target\n"
    let account = user.map { "User=\(Self.word($0, doubling: "%"))\n" } ?? ""
    let config = Self.spelling(ofConfig: configFile)
    let variables = environment.sorted { $0.key < $1.key }
      .map { "Environment=\(Self.word("\($0)=\($1)", doubling: "%"))\n" }
    return """
      \(Self.heading)
      # To change it, use `systemctl \(user == nil ? "--user " : "")edit`: installing again replaces this file.
      [Unit]
      Description=garagectl: watches the garage and sends alerts
      \(network)StartLimitIntervalSec=0

      [Service]
      Type=notify
      \(account)ExecStart=\(Self.word(program, doubling: "%")) watch --plain --config \(config)
      \(variables.joined())Restart=on-failure
      RestartSec=5
      # A bad config does not mend itself.
      RestartPreventExitStatus=2
      WatchdogSec=60
      # Lets a notice that is under way arrive.
      KillMode=mixed
      # The history is in `garagectl log`.
      StandardOutput=null
      UMask=0077
      LimitCORE=0
      TasksMax=512
      \(runsSendmail ? Self.sendmailExcuse : Self.confinement)

      [Install]
      WantedBy=\(Self.target(isSystem: user != nil))

      """
  }

  /// What works without user namespaces, which many systems deny to a user's units.
  private static let confinement = """
    NoNewPrivileges=yes
    LockPersonality=yes
    RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
    RestrictNamespaces=yes
    RestrictRealtime=yes
    RestrictSUIDSGID=yes
    SystemCallArchitectures=native
    """

  private static let sendmailExcuse =
    "# No NoNewPrivileges, nor anything that implies it: sendmail needs its own privileges."

  /// `text` as one word of a unit file, with the characters that systemd would expand doubled.
  private static func word(_ text: String, doubling expanded: String) -> String {
    let spelled = text.unicodeScalars.map { scalar -> String in
      if expanded.unicodeScalars.contains(scalar) { return "\(scalar)\(scalar)" }
      if scalar == "\"" || scalar == "\\" { return "\\\(scalar)" }
      return String(scalar).escaped
    }.joined()
    let isPlain = spelled == text && !text.contains { $0.isWhitespace || $0 == "'" }
    return isPlain ? text : "\"\(spelled)\""
  }
}
