import AdafruitIO
import CommandKit
import GarageConfig
import GarageCore
import GarageKeys
import JSON
import TextKit

/// Changes to the config's `broker` and `account`, from flags or from answers.
struct ConnectionSettings {
  static let passwordInput = Option(
    "password-stdin", help: "Read the password or key from standard input, unseen on a terminal")
  static var brokerFlags: KeyFlags { KeyFlags(ConfigKey.broker) }
  /// The password itself has no flag, since other users can read a command line.
  static var accountFlags: KeyFlags { KeyFlags(ConfigKey.account, withoutFlag: ["password"]) }

  var broker: [KeyChange] = []
  var account: [KeyChange] = []

  /// The URL for what people type: a whole one, a host, or "adafruit".
  static func url(for typed: String) -> String {
    let text = typed.trimmed()
    if ["adafruit", Feed.host].contains(text.lowercased()) { return "mqtts://\(Feed.host)" }
    if text.hasPrefix("/") { return "unix://\(text)" }
    if text.contains("/") { return text }
    return (text.hasSuffix(":8883") ? "mqtts://" : "mqtt://") + text
  }

  mutating func takeBrokerFlags(of context: CommandContext, url typed: String?) throws(Failure) {
    broker += try Self.brokerFlags.changes(in: context)
    if let typed = typed ?? newURL {
      broker.append(KeyChange(["url"], .string(Self.url(for: typed))))
    }
  }

  mutating func takeAccountFlags(of context: CommandContext) throws(Failure) {
    account += try Self.accountFlags.changes(in: context)
    if context.has(Self.passwordInput) {
      account.append(KeyChange(["password"], .string(try Secret.read("Password"))))
    }
  }

  /// The TLS settings of an earlier broker would make a URL without TLS an error.
  mutating func dropUnnamedCertificates() {
    guard let newURL, (try? BrokerURL(newURL))?.scheme.usesTLS != true else { return }
    let keys = ["ca_file", "cert_file", "key_file", "alpn"]
    broker = keys.map { KeyChange([.key($0)], nil) } + broker
  }

  var setsPassword: Bool {
    account.contains { Self.passwordKeys.contains($0.path) && $0.value != nil }
  }

  func apply(to document: inout JSONDocument) throws(JSONError) {
    // There are three ways to give the password, and a new one replaces the old.
    let replaced = Self.passwordKeys.filter { key in
      setsPassword && !account.contains { $0.path == key }
    }
    try document.apply(broker, at: ["broker"])
    try document.apply(replaced.map { KeyChange($0, nil) } + account, at: ["account"])
  }

  private var newURL: String? { broker.last { $0.path == ["url"] }?.value?.string }

  private static let passwordKeys: [[JSONStep]] = [
    ["password"], ["password_file"], ["password_command"],
  ]
}
