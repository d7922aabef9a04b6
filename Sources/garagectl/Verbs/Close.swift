import CommandKit
import GarageCore

enum Close: Verb {
  static let command = Command(
    "close", summary: "Close a door, and wait until it says so",
    discussion: """
      Sends one command, and only if the door is known to be open and not obstructed. Exit 0 means \
      that the door itself reported closed. Exits 3, 4 and 5 mean that nothing was sent; 6 that \
      the command went out, or may have, and was not confirmed. After two such closes within 12 \
      hours it refuses, until the door has been seen closed.

      To close a door that is left open, or at a time of day, see `garagectl add rule --help`.
      """,
    operands: [DoorVerbs.doors], options: DoorVerbs.options,
    examples: [
      Example("garagectl close left", "Close the door named left"),
      Example("garagectl close --all", "Close every door that is open"),
      Example("garagectl close left --if 'left open for 30m' --quiet", "Only if it was forgotten"),
    ], isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try DoorVerbs.run(DoorCommand(.close), context)
  }
}
