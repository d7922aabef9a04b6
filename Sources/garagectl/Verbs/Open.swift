import CommandKit
import GarageCore

enum Open: Verb {
  static let command = Command(
    "open", summary: "Open a door, and wait until it says so",
    discussion: """
      Sends one command, and only if the door is known to be closed. Exit 0 means that the door \
      itself reported open. Exits 3, 4 and 5 mean that nothing was sent; 6 that the command went \
      out, or may have, and was not confirmed. It is never sent again.
      """,
    operands: [DoorVerbs.doors], options: DoorVerbs.options,
    examples: [
      Example("garagectl open left", "Open the door named left"),
      Example("garagectl open --dry-run", "See what would be sent to the only door"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try DoorVerbs.run(.open, context)
  }
}
