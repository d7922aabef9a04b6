import CommandKit
import GarageCore
import TextKit

enum Completions: Verb {
  private static let shells = Shell.allCases.map(\.rawValue)

  static let command = Command(
    "completions", summary: "Print a shell's completion script",
    discussion: "It completes commands, flags and the names in your config.",
    operands: [Operand("SHELL", help: shells.listed(), completion: .words(shells))],
    examples: [
      Example("source <(garagectl completions bash)", "In ~/.bashrc; for zsh, after compinit"),
      Example("garagectl completions fish | source", "In ~/.config/fish/config.fish"),
    ], ignoring: [.config, .verbose])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    guard let shell = Shell(rawValue: context.operands[0]) else {
      throw Failure(
        .usage, "cannot complete for \(context.operands[0].quoted); use \(shells.listed())")
    }
    context.say(CommandTable.program.completionScript(for: shell))
    return .done
  }
}
