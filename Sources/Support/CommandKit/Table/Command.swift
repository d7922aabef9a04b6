import TextKit

/// A verb: what it takes, and what help says of it.
public struct Command: Sendable {
  public let name: String
  /// One line, without a full stop.
  public let summary: String
  /// Paragraphs, parted by empty lines. Help wraps them, except lines that are indented.
  public let discussion: String
  public let operands: [Operand]
  public let examples: [Example]
  /// Whether the command only holds subcommands, and cannot run by itself.
  public let needsSubcommand: Bool
  public let usageExitCode: Int32
  /// The names of the program's global flags that do nothing here.
  let ignoredOptions: [String]
  /// The names of those that it refuses, as whoever gives one expects something else.
  let refusedOptions: [String]
  /// Whether it moves or deletes something.
  let isRisky: Bool
  // Long tables are built only for the command that was typed, which keeps start-up short.
  private let makeOptions: @Sendable () -> [Option]
  private let makeSubcommands: @Sendable () -> [Command]

  public var options: [Option] { makeOptions() }
  public var subcommands: [Command] { makeSubcommands() }

  public init(
    _ name: String, summary: String, discussion: String = "", operands: [Operand] = [],
    options: @autoclosure @escaping @Sendable () -> [Option] = [], examples: [Example] = [],
    subcommands: @autoclosure @escaping @Sendable () -> [Command] = [],
    needsSubcommand: Bool = false, usageExitCode: Int32 = 2, ignoring ignored: [Option] = [],
    refusing refused: [Option] = [], isRisky: Bool = false
  ) {
    self.name = name
    self.summary = summary
    self.discussion = discussion
    self.operands = operands
    self.examples = examples
    self.needsSubcommand = needsSubcommand
    self.usageExitCode = usageExitCode
    makeOptions = options
    makeSubcommands = subcommands
    ignoredOptions = ignored.map(\.name)
    refusedOptions = refused.map(\.name)
    self.isRisky = isRisky
  }

  /// A risky command is suggested only for a slip of one key: `when` is no `open`, and `get` no `set`.
  func mayBeSuggested(for word: String) -> Bool { !isRisky || word.isSlip(of: name) }
}

/// A whole command line, the program's name included, and what it does.
public struct Example: Sendable {
  public var line: String
  public var effect: String

  public init(_ line: String, _ effect: String) {
    self.line = line
    self.effect = effect
  }
}

/// Commands that help lists under one heading.
public struct CommandGroup: Sendable {
  public var title: String
  public var commands: [Command]

  public init(_ title: String, _ commands: [Command]) {
    self.title = title
    self.commands = commands
  }
}
