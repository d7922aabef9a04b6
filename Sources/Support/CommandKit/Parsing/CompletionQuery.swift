import TextKit

/// A command line that is still being typed. Its last word is the one to complete.
public struct CompletionQuery: Sendable {
  /// The hidden verb that completion scripts call.
  static let verb = "__complete"
  /// The answer that tells a script to offer file names.
  static let filesMark = ":files"

  /// The line so far, which may say where the program's lists are to be found.
  public let invocation: Invocation
  private let completion: Completion
  private let typed: String
  /// The `--name=` that stands before the value, in the same word.
  private let lead: String

  init(program: Program, words: [String]) {
    var parser = Parser(program: program)
    for word in words.dropLast() { parser.take(word) }
    invocation = parser.invocation
    let word = words.last ?? ""
    let (flag, value) = Parser.split(word)
    let mayBeFlag = word.hasPrefix("-") && !parser.flagsHaveEnded
    if let option = parser.pending, option.impliedValue == nil {
      (completion, typed, lead) = (option.completion, word, "")
    } else if mayBeFlag, let value {
      (completion, typed, lead) = (
        parser.option(for: flag)?.completion ?? .nothing, value, flag + "="
      )
    } else if mayBeFlag {
      (completion, typed, lead) = (.words(parser.options.map(\.flag)), word, "")
    } else {
      (completion, typed, lead) = (Self.completion(ofWordAfter: parser), word, "")
    }
  }

  /// The lines to print for the script. `list` gives the words of a `Completion.list`.
  public func answer(list: (String) -> [String]) -> [String] {
    let words: [String]
    switch completion {
    case .nothing: return []
    case .files: return [Self.filesMark]
    case .words(let fixed): words = fixed
    case .list(let name): words = list(name)
    }
    let start = typed.lowercased()
    return words.filter { $0.lowercased().hasPrefix(start) && $0.escaped == $0 }.map { lead + $0 }
  }

  private static func completion(ofWordAfter parser: Parser) -> Completion {
    let operands = parser.route.last?.operands ?? []
    if !parser.commands.isEmpty, operands.isEmpty || parser.wantsHelp {
      let offersHelp = parser.route.isEmpty && !parser.wantsHelp
      return .words(parser.commands.map(\.name) + (offersHelp ? ["help"] : []))
    }
    guard !parser.wantsHelp else { return .nothing }
    let position = parser.invocation.operands.count
    let operand =
      position < operands.count ? operands[position] : operands.last { $0.count.repeats }
    return operand?.completion ?? .nothing
  }
}
