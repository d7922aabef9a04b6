import CommandKit
import GarageConfig
import GarageCore
import Platform

enum Schema: Verb {
  private static let markdown = Option("markdown", help: "Print a reference for people instead")

  static let command = Command(
    "schema", summary: "Print the config's JSON Schema",
    discussion:
      "Name the file in the config's $schema key, and an editor completes and checks keys.",
    options: [markdown],
    examples: [
      Example("garagectl schema > ~/.config/garagectl/schema.json", "Save it for an editor")
    ], ignoring: [.config, .verbose])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    if context.has(markdown) {
      context.say(ConfigReference.markdown)
    } else {
      Console.output.line(ConfigSchema.json.pretty)
    }
    return .done
  }
}
