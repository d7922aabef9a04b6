import AdafruitIO
import CommandKit
import GarageConfig
import GarageCore
import GarageKeys
import JSON
import Platform
import TextKit

/// Changes to the config's `broker` and `account`, from flags or from answers.
struct ConnectionSettings {
  static let passwordInput = Option(
    "password-stdin", help: "Read the password or key from standard input, unseen on a terminal")
  static var brokerFlags: KeyFlags { KeyFlags(ConfigKey.broker) }
  /// The password itself has no flag, since other users can read a command line.
  static var accountFlags: KeyFlags {
    KeyFlags(ConfigKey.account, withoutFlag: ["password", "host"])
  }

  var broker: [KeyChange] = []
  var account: [KeyChange] = []
  /// Whether a URL without TLS drops the TLS settings of an earlier broker, which would be an error.
  var dropsCertificates = false

  /// The URL for what people type: a whole one, a path, or "adafruit". A bare host stays as it is.
  static func url(for typed: String) -> String {
    let text = typed.trimmed()
    if ["adafruit", Feed.host].contains(text.lowercased()) { return "mqtts://\(Feed.host)" }
    return text.hasPrefix("/") ? "unix://\(text)" : text
  }

  mutating func takeBrokerFlags(of context: CommandContext, url typed: String?) throws(Failure) {
    broker += try Self.brokerFlags.changes(in: context)
    guard typed == nil || newURL ?? typed == typed else {
      throw Failure(.usage, "the URL is given twice; keep one")
    }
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

  func apply(to document: inout JSONDocument) throws(JSONError) {
    let owner = document.root["account"]?["host"]?.scalarText ?? Self.url(in: document)?.loginHost
    try document.apply(broker, at: ["broker"])
    // A login is kept for the host that it was made for, until a new one replaces it.
    let isForeign =
      document.root["account"]?["username"]?.scalarText != nil
      && owner != Self.url(in: document)?.loginHost ?? owner
    let setsPassword = account.contains { Self.passwordKeys.contains($0.path) && $0.value != nil }
    let isNew = setsPassword || (isForeign && owner != nil && names("username"))
    let dropped =
      isNew ? Self.passwordKeys.filter { key in !account.contains { $0.path == key } } : []
    var changes = dropped.map { KeyChange($0, nil) } + account
    if !names("host") {
      changes.append(KeyChange(["host"], isForeign && !isNew ? owner.map(JSONValue.string) : nil))
    }
    try document.apply(changes, at: ["account"])

    guard let newURL, let url = Self.url(in: document) else { return }
    // Without a login, another machine's host stays bare, so that a later login means TLS.
    if BrokerURL.isBare(newURL), url.scheme.usesTLS || HostAndPort.isLoopback(url.host) {
      try document.set(.string("\(url.scheme.rawValue)://\(newURL)"), at: ["broker", "url"])
    }
    for key: JSONStep in ["ca_file", "cert_file", "key_file", "alpn"]
    where dropsCertificates && !url.scheme.usesTLS {
      guard !broker.contains(where: { $0.path == [key] && $0.value != nil }) else { continue }
      try document.remove(at: ["broker", key])
    }
  }

  /// Says what `apply` has made of the login, where the user may expect something else.
  func explain(_ document: JSONDocument) {
    if newURL != nil, let host = document.root["account"]?["host"]?.scalarText {
      Console.errors.line(
        "The login is for \(host.escaped), and is not sent to this broker. Set another with"
          + " `garagectl account`, or take it along with `garagectl account --unset host`.")
    }
    guard let typed = newURL ?? document.root["broker"]?["url"]?.scalarText,
      let url = Self.url(in: document), url != (try? BrokerURL(typed, hasLogin: false))
    else { return }
    Console.errors.line(
      "With a login, that means \(url). For plain text, give the broker as mqtt://\(typed).")
  }

  private static func url(in document: JSONDocument) -> BrokerURL? {
    let (root, login) = (document.root, document.root["account"])
    let hasLogin = login?["username"]?.scalarText?.isEmpty == false && login?["host"] == nil
    return root["broker"]?["url"]?.scalarText.flatMap { try? BrokerURL($0, hasLogin: hasLogin) }
  }

  private func names(_ key: JSONStep) -> Bool { account.contains { $0.path == [key] } }

  private var newURL: String? { broker.last { $0.path == ["url"] }?.value?.string }

  private static let passwordKeys: [[JSONStep]] = [
    ["password"], ["password_file"], ["password_command"],
  ]
}
