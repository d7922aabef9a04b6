import CommandKit
import GarageCore
import GarageSetup
import Platform

enum Service: Verb {
  private static let print = Option("print", help: "Only show the unit")
  static let command = Command(
    "service", summary: "Run the watcher as a systemd user service",
    discussion: "Alerts, and instant answers for other commands, then need no terminal.",
    options: [print],
    examples: [
      Example("garagectl service install", "Start the watcher now, and at every login"),
      Example("garagectl service install --print", "See the unit first"),
      Example("garagectl service status || echo unguarded", "Speak up unless it runs"),
      Example("garagectl service uninstall", "Do without it"),
    ],
    subcommands: [
      Command("install", summary: "Write the unit, enable it and start it", options: [print]),
      Command("status", summary: "Say whether it runs; exit 1 if not"),
      Command("uninstall", summary: "Stop it, and remove the unit"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let service = UserService(on: context.loop)
    switch context.invocation.path.last {
    case "uninstall": try service.uninstall()
    case _ where context.has(print):
      Console.output.write(try service.unit(for: context.workspace()).text.utf8)
    case "install": try service.install(for: context.workspace())
    default: return try service.status(for: try? context.workspace())
    }
    return .done
  }

}
