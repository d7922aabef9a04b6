import TextKit

extension Program {
  /// Reads the arguments that follow the program's name.
  public func parse(_ arguments: [String]) throws(UsageError) -> Request {
    if arguments.first == CompletionQuery.verb {
      return .completion(CompletionQuery(program: self, words: Array(arguments.dropFirst())))
    }
    var parser = Parser(program: self)
    for word in arguments { parser.take(word) }
    return try parser.finish(showsAll: arguments.contains("--all"))
  }
}

/// Takes a command line word by word. It reads on past a mistake, since a later `--help` wins,
/// and completion works on lines that are not yet right.
struct Parser {
  let program: Program
  private(set) var route: [Command] = []
  private(set) var invocation = Invocation()
  /// The flags that may come here.
  private(set) var options: [Option]
  /// The commands that may come here.
  private(set) var commands: [Command]
  /// The flag whose value may be the next word.
  private(set) var pending: Option?
  private(set) var flagsHaveEnded = false
  private(set) var wantsHelp = false
  private var mistake: String?
  private var hasUnknownCommand = false

  init(program: Program) {
    self.program = program
    options = program.globalOptions + [.help, .version]
    commands = program.commands
  }

  mutating func take(_ word: String) {
    if let option = pending {
      pending = nil
      if isValue(word, of: option) { return record(word, for: option) }
      recordBare(option)
    }
    if flagsHaveEnded || !Self.isFlag(word) {
      takeWord(word)
    } else if word == "--" {
      flagsHaveEnded = true
    } else {
      takeFlag(word)
    }
  }

  mutating func finish(showsAll: Bool) throws(UsageError) -> Request {
    if let pending { recordBare(pending) }
    if wantsHelp || invocation.has(.help), !hasUnknownCommand {
      return .help(program.help(for: route, showsAll: showsAll))
    }
    for name in route.first?.refusedOptions ?? [] where invocation.given[name] != nil {
      note("\(commandName) has no flag --\(name); \(advice(nil))")
    }
    if let message = mistake ?? route.last.flatMap(operandMistake) {
      throw UsageError(message: message, exitCode: route.last?.usageExitCode ?? 2)
    }
    if invocation.has(.version) { return .version }
    return route.isEmpty ? .help(program.help(for: [])) : .run(invocation)
  }

  /// A lone dash and a negative number are operands.
  static func isFlag(_ word: String) -> Bool {
    guard word.utf8.first == UInt8(ascii: "-"), let second = word.utf8.dropFirst().first else {
      return false
    }
    return !"0123456789.".utf8.contains(second)
  }

  /// Splits `--name=value`.
  static func split(_ word: String) -> (flag: String, value: String?) {
    guard let sign = word.utf8.firstIndex(of: UInt8(ascii: "=")) else { return (word, nil) }
    let scalars = word.unicodeScalars
    return (String(scalars[..<sign]), String(scalars[scalars.index(after: sign)...]))
  }

  func option(for flag: String) -> Option? {
    options.first { $0.flag == flag || $0.short.map { "-\($0)" } == flag }
  }

  private func isValue(_ word: String, of option: Option) -> Bool {
    guard option.impliedValue == nil else {
      if case .words(let words) = option.completion { return words.contains(word) }
      return false
    }
    // A flag in a value's place means that the value was forgotten, or was an empty variable.
    return !word.hasPrefix("--") || self.option(for: Self.split(word).flag) == nil
  }

  private mutating func takeWord(_ word: String) {
    if let command = commands.first(where: { $0.name == word }) {
      invocation.path.append(word)
      // If it were ignored, `log --until 7d clear` would clear everything.
      for option in route.last?.options ?? []
      where invocation.has(option) && !command.options.contains(where: { $0.name == option.name }) {
        note("\(commandName) has no flag \(option.flag); \(advice(nil))")
      }
      route.append(command)
      options = command.options + program.globalOptions + [.help]
      commands = command.subcommands
    } else if route.isEmpty, word == "help" {
      wantsHelp = true
    } else if !commands.isEmpty, route.last?.operands.isEmpty ?? true {
      let nearest = word.nearest(in: commands.filter { $0.mayBeSuggested(for: word) }.map(\.name))
      let place = route.isEmpty ? "" : " of \(commandName)"
      note("\(word.quoted) is not a command\(place); \(advice(nearest))")
      hasUnknownCommand = true
      commands = []
    } else {
      invocation.operands.append(word)
      commands = []
    }
  }

  private mutating func takeFlag(_ word: String) {
    // Only the flag is ever quoted: its value may be a password.
    let (flag, value) = Self.split(word)
    guard let option = option(for: flag) else { return note(unknownFlag(flag)) }
    switch (option.valueName, value) {
    case (nil, nil): record("", for: option)
    case (nil, _?): note("\(option.flag) takes no value; leave out the = and what follows")
    case (_?, let value?): record(value, for: option)
    case (_?, nil): pending = option
    }
  }

  private mutating func record(_ value: String, for option: Option) {
    if !option.isRepeatable, let earlier = invocation.value(of: option), earlier != value {
      note("\(option.flag) is given twice; keep one")
    }
    invocation.given[option.name, default: []].append(value)
  }

  private mutating func recordBare(_ option: Option) {
    if let implied = option.impliedValue { return record(implied, for: option) }
    note("\(option.flag) needs a value: \(option.flag) \(option.valueName ?? "")")
  }

  private mutating func note(_ message: String) { mistake = mistake ?? message }
}

extension Parser {
  private var commandName: String { invocation.path.joined(separator: " ") }

  private func advice(_ nearest: String?) -> String {
    nearest.map { "did you mean \($0)?" }
      ?? "see \(([program.name] + invocation.path).joined(separator: " ")) --help"
  }

  private func unknownFlag(_ flag: String) -> String {
    if commands.contains(where: { $0.options.contains { $0.flag == flag } }) {
      return "\(flag) belongs to a command; put it after the command's name"
    }
    let name = String(flag.drop { $0 == "-" })
    let nearest = name.nearest(in: options.filter { !$0.isRisky }.map(\.name)).map { "--" + $0 }
    return "\(route.isEmpty ? "there is" : "\(commandName) has") no flag \(flag.quoted); "
      + advice(nearest)
  }

  private func operandMistake(of command: Command) -> String? {
    if command.needsSubcommand {
      return "\(commandName) needs one of \(command.subcommands.map(\.name).listed())"
    }
    let required = command.operands.filter { $0.count.isNeeded }
    let count = invocation.operands.count
    if count < required.count {
      let missing = required[count...].map(\.name).listed(conjunction: "and")
      return "\(commandName) needs \(missing); usage: \(program.usage(of: route))"
    }
    guard count > command.operands.count, !command.operands.contains(where: { $0.count.repeats })
    else { return nil }
    let extra = invocation.operands[command.operands.count]
    return "\(extra.quoted) is one word too many; usage: \(program.usage(of: route))"
  }
}
