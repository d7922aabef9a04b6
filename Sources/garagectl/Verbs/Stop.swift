import CommandKit
import GarageCore

enum Stop: Verb {
  static let command = Command(
    "stop", summary: "Stop a moving door",
    discussion: """
      Needs the door's payload_stop. It is sent only while the door reports movement, and once a \
      movement, since to many controllers any word is a press that would start the door again. \
      A directional door gets it unless it is known to be at rest.
      """,
    operands: [DoorVerbs.doors], options: [.allDoors, .force.ignored()] + Option.acting,
    examples: [Example("garagectl stop left", "Stop the door named left")], isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try DoorVerbs.run(DoorCommand(.stop), context)
  }
}
