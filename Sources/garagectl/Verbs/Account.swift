import CommandKit
import GarageConfig
import GarageCore
import GarageKeys
import JSON
import Platform

enum AccountVerb: Verb {
  static let command = Command(
    "account", summary: "Show or change the login at the broker",
    discussion: "It never shows the password, and does not connect; `garagectl doctor` tries it.",
    options: ConnectionSettings.accountFlags.options + [
      ConnectionSettings.passwordInput, ConnectionSettings.accountFlags.unset,
    ],
    examples: [
      Example("garagectl account --username garage --password-stdin", "Type a new password"),
      Example("garagectl account --password-command 'pass mqtt'", "Keep it out of the config"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    var settings = ConnectionSettings()
    try settings.takeAccountFlags(of: context)
    if !settings.account.isEmpty {
      try context.edit(settings.apply)
      settings.explain(try context.file.document())
    }
    try context.showSection("account", keys: ConfigKey.account, whenEmpty: "no login is set")
    if ThisProcess.variable("GARAGECTL_PASSWORD") != nil {
      Console.errors.line("$GARAGECTL_PASSWORD is set, and is used as the password.")
    }
    return .done
  }
}

extension CommandContext {
  /// Prints one of the config's objects, without its secrets.
  func showSection(_ name: String, keys: [ConfigKey], whenEmpty: String) throws(Failure) {
    let scheme = try workspace().config.broker?.url.scheme
    var shown = ConfigKey.masking(try file.document().root[name] ?? [:], keys: keys)
    if name == "broker", let scheme, let host = shown["url"]?.scalarText, BrokerURL.isBare(host) {
      shown["url"] = .string("\(scheme.rawValue)://\(host)")
    }
    for key in keys where name == "publish" && key.isList {
      shown[key.name] = shown[key.name].map { .array($0.array ?? [$0]) }
    }
    if has(.json) {
      Console.output.line(shown.compact)
    } else if shown == [:] {
      Console.output.line("\(whenEmpty); see `garagectl \(name) --help`")
    } else {
      List.show(shown)
    }
  }
}
