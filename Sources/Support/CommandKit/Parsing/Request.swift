/// What a command line asks for.
public enum Request: Sendable {
  case run(Invocation)
  /// Text for standard output, with no final line break.
  case help(String)
  case version
  /// A completion script asks what may be typed next.
  case completion(CompletionQuery)
}

/// A command with its checked operands and flags.
public struct Invocation: Equatable, Sendable {
  /// The command's name, then its subcommand's: `["log", "clear"]`.
  public internal(set) var path: [String] = []
  public internal(set) var operands: [String] = []
  var given: [String: [String]] = [:]

  public func has(_ option: Option) -> Bool { given[option.name] != nil }

  public func value(of option: Option) -> String? { given[option.name]?.last }

  /// Every value of a repeatable flag, in the order in which they were typed.
  public func values(of option: Option) -> [String] { given[option.name] ?? [] }
}

/// Why a command line cannot be run.
public struct UsageError: Error, Equatable, Sendable {
  /// One line with the cause and the way out, without the program's name.
  public var message: String
  public var exitCode: Int32
}
