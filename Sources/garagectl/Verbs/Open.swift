import CommandKit
import GarageCore
import TextKit

enum Open: Verb {
  private static let position = Option(
    "position", value: "N",
    help: "Go to N percent open. Going lower obeys the rules of close. It needs set_position_topic")

  static let command = Command(
    "open", summary: "Open a door, and wait until it says so",
    discussion: """
      Sends one command, and only if the door is known to be closed. Exit 0 means that the door \
      itself reported open. Exits 3, 4 and 5 mean that nothing was sent; 6 that the command went \
      out, or may have, and was not confirmed. It is never sent again.

      To open a door when something happens, see `garagectl add rule --help`.
      """,
    operands: [DoorVerbs.doors], options: [position] + DoorVerbs.options,
    examples: [
      Example("garagectl open left", "Open the door named left"),
      Example("garagectl open left --position 20", "Open it a little, to air the garage"),
      Example("garagectl open --dry-run", "See what would be sent to the only door"),
    ], isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    var command = DoorCommand(.open)
    if let text = context.invocation.value(of: position) {
      let number = text.trimmed { $0 == "%" || $0 == " " }
      guard let percent = Double(decimal: number), (0...100).contains(percent) else {
        throw Failure(.usage, "--position cannot be \(text.quoted); use 0 (closed) to 100 (open)")
      }
      command.position = percent
    }
    return try DoorVerbs.run(command, context)
  }
}
