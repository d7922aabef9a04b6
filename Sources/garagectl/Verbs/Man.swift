import CommandKit
import GarageConfig
import GarageCore

enum Man: Verb {
  static let command = Command(
    "man", summary: "Print the man page",
    examples: [Example("garagectl man | man -l -", "Read it without installing it")],
    ignoring: [.config, .verbose])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    var program = CommandTable.program
    let codes = ExitCode.allCases.map { (String($0.rawValue), $0.meaning) }
    program.manualSections =
      configSections + [
        ManualSection(
          "Exit status", text: "With several devices the highest code wins.", entries: codes),
        ManualSection("Environment", entries: variables), ManualSection("Files", entries: files),
      ]
    context.say(program.manualPage)
    return .done
  }

  private static var configSections: [ManualSection] {
    ConfigReference.parts.map { part in
      let entries = part.rows.map { row in
        (row.key, "\(row.help) (\(row.value)\(row.fallback.map { "; default: \($0)" } ?? "")).")
      }
      return ManualSection("Config: \(part.title)", text: part.text, entries: entries)
    }
  }

  private static let variables: [ManualSection.Entry] = [
    ("GARAGECTL_CONFIG", "The config file, unless --config names one."),
    ("GARAGECTL_PASSWORD", "The broker's password, in place of the config's."),
    ("XDG_CONFIG_HOME", "Moves the config."),
  ]

  private static let files: [ManualSection.Entry] = [
    ("~/.config/garagectl/config.json", "The config. It may hold comments."),
    ("~/.local/state/garagectl/", "The history, the log, saved readings and each door's ledger."),
  ]
}
