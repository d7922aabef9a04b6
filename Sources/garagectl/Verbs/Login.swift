import CommandKit
import GarageConfig
import GarageCore
import GarageKeys

enum LoginVerb: Verb {
  private static let off = Option("off", help: "Remove the user check").risky()
  private static var flags: KeyFlags { KeyFlags(ConfigKey.login) }

  static let command = Command(
    "login", summary: "Show or change the user check, such as a fingerprint",
    discussion: """
      It guards a terminal that you have left unattended. Only the broker's ACLs guard the door. \
      For the login at the broker, see `garagectl account`.
      """,
    options: flags.options + [flags.unset, off],
    examples: [
      Example(
        "garagectl login --type fingerprint", "Ask before the dashboard, and before a door moves"),
      Example("garagectl login --scope dashboard --scope open", "Let scripts close the door"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let changes = try flags.changes(in: context)
    if context.has(off) {
      guard changes.isEmpty else { throw Failure(.usage, "give --off or settings, not both") }
      try context.edit { try $0.remove(at: ["login"]) }
    } else if !changes.isEmpty {
      try context.edit { try $0.apply(changes, at: ["login"]) }
    }
    let isOn = try context.file.load().config.login != nil
    try context.showSection(
      "login", keys: ConfigKey.login,
      whenEmpty: isOn ? "a fingerprint is asked for" : "there is no user check")
    return .done
  }
}
