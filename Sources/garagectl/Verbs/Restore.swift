import CommandKit
import GarageCore
import Platform
import TextKit

enum Restore: Verb {
  private static let force = Option("force", help: "Replace the config and state that are here")
    .risky()

  static let command = Command(
    "restore", summary: "Bring back a backup, here or on another machine",
    discussion: """
      It checks all of the backup first, and changes nothing if that is damaged or from a newer \
      release. A watcher that is running goes on with what was restored. No door moves.
      """,
    operands: [Operand("FILE", help: "A file from `garagectl backup`", completion: .files)],
    options: [force],
    examples: [Example("garagectl restore garage.tar", "Move in on a new machine")], isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let source = try context.fileOperand()
    do {
      guard File.info(source)?.kind == .regular else {
        throw Failure(.usage, "there is no such file")
      }
      try Archive.with(on: context.loop) { archive in
        let plan = try RestorePlan(archive, manifest: try archive.unpack(source), context)
        let replaced = plan.replaced.map(\.escaped)
        guard replaced.isEmpty || context.has(force) else {
          throw Failure(
            .usage, "it would replace \(replaced.listedBriefly()); use --force to do that")
        }
        try plan.carryOut()
        for line in plan.report { context.say(line) }
      }
    } catch {
      throw Failure(.usage, "cannot restore \(source.escaped): \(Backup.reason(for: error))")
    }
    return .done
  }
}
