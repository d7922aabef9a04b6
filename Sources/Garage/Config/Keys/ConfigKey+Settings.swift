import GarageHub
import GarageKeys

/// The keys that belong to no device.
extension ConfigKey {
  /// The top-level keys that are no section.
  static let topLevel: [ConfigKey] = [
    ConfigKey("$schema", .text, "The JSON Schema that an editor should use"),
    ConfigKey("version", .integer(1...Config.version), "The file's format", default: "1"),
    ConfigKey(
      "state_dir", .file, "The folder for the history, the log and all other state",
      default: "~/.local/state/garagectl"),
  ]

  package static let account: [ConfigKey] = [
    ConfigKey("username", .text, "The user name"),
    ConfigKey("password", .secret, "The password; $GARAGECTL_PASSWORD wins over all three"),
    ConfigKey("password_file", .file, "A file whose first line is the password"),
    ConfigKey("password_command", .arguments, "A program that prints the password"),
    ConfigKey(
      "host", .text, "The broker that this login is for; no other is sent it",
      default: "the config's broker"),
  ]

  package static let broker: [ConfigKey] = [
    ConfigKey(
      "url", .text,
      "mqtt[s]://HOST[:PORT], ws[s]://HOST[:PORT][/PATH] or unix://PATH. With a login, a bare"
        + " HOST[:PORT] means TLS, unless it is this machine"),
    ConfigKey("ca_file", .file, "The authorities to trust, as PEM", default: "the system's"),
    ConfigKey("cert_file", .file, "A client certificate, as PEM"),
    ConfigKey("key_file", .file, "The key of cert_file, without a passphrase"),
    ConfigKey("alpn", .text, "The protocol name to offer in the TLS handshake"),
    ConfigKey(
      "keep_alive", .duration, "The time between pings; a dead link is found within twice this",
      default: "30"),
    ConfigKey(
      "client_id", .text, "The start of the client id; each process adds its own end",
      default: "garagectl"),
    ConfigKey(
      "exact_client_id", .flag,
      "Use client_id as it is; each garagectl then throws the last one off", default: "false"),
    ConfigKey(
      "pipelining", .flag, "Subscribe without waiting for the answer to the login",
      default: "true"),
    ConfigKey("protocol", .choice(["3.1.1", "5"]), "The version of MQTT", default: "3.1.1"),
    ConfigKey(
      "lease", .choice(["off", "on", "required"]),
      "Keep garagectl on other machines from pressing a door at the same time", default: "on"),
    ConfigKey(
      "service", .choice(["adafruit"]), "A hosted broker whose rules must be kept",
      default: "adafruit for Adafruit IO's host"),
  ]

  package static let publish: [ConfigKey] = [
    ConfigKey("doors", .text, isList: true, "The doors that the hub sees"),
    ConfigKey(
      "allow", .choice(Hub.Verb.allCases.map(\.rawValue)), isList: true, "What the hub may ask",
      default: "nothing"),
    ConfigKey("prefix", .topic, "The start of the topics", default: Hub.defaultPrefix),
    ConfigKey("discovery", .flag, "Announce the doors to Home Assistant", default: "true"),
  ]
}
