/// A flag, with or without a value.
public struct Option: Sendable {
  /// The long name, without its dashes.
  public var name: String
  public var short: Character?
  /// What help calls the value. A flag without one takes no value.
  public var valueName: String?
  /// The value that the bare flag stands for. Another one then follows `=`, or is one of the
  /// completion's words.
  public var impliedValue: String?
  public var help: String
  public var isRepeatable: Bool
  public var completion: Completion
  private(set) var isRisky = false

  public init(
    _ name: String, short: Character? = nil, value valueName: String? = nil,
    implied impliedValue: String? = nil, help: String, isRepeatable: Bool = false,
    completion: Completion = .nothing
  ) {
    self.name = name
    self.short = short
    self.valueName = valueName
    self.impliedValue = impliedValue
    self.help = help
    self.isRepeatable = isRepeatable
    self.completion = completion
  }

  /// The same flag, for one that makes a command do more or check less. A mistyped flag is never
  /// taken for it.
  public func risky() -> Option {
    var option = self
    option.isRisky = true
    return option
  }

  /// The same flag, for a command that accepts it and ignores it.
  public func ignored() -> Option {
    var option = self
    option.help = "Has no effect on this command"
    return option
  }

  /// The long name as it is typed.
  public var flag: String { "--" + name }

  static let help = Option("help", short: "h", help: "Show help")
  static let version = Option("version", help: "Show the version")
}

/// A word that follows the command and is no flag.
public struct Operand: Sendable {
  public enum Count: Sendable {
    case required, optional
    /// Any number, or none.
    case many
    case oneOrMore

    var isNeeded: Bool { self == .required || self == .oneOrMore }
    var repeats: Bool { self == .many || self == .oneOrMore }
  }

  public var name: String
  public var count: Count
  public var help: String
  public var completion: Completion

  public init(
    _ name: String, _ count: Count = .required, help: String, completion: Completion = .nothing
  ) {
    self.name = name
    self.count = count
    self.help = help
    self.completion = completion
  }
}

/// What a shell offers for a value.
public enum Completion: Equatable, Sendable {
  case nothing
  case files
  case words([String])
  /// A list that only the program knows, by a name of its choosing.
  case list(String)
}
