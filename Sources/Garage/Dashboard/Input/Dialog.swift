import TerminalKit
import TextKit

/// What is in front of the tiles, and has the keyboard.
enum Dialog {
  /// The list of keys, from this line on.
  case help(from: Int)
  case question(Question)
  case mailAddress(TextField)
  case agent(AgentMenu)
  /// It is typed in the footer, and hides nothing.
  case search(TextField)
  case history(HistoryPage)
  /// The raised alerts, and the place of one.
  case alerts(chosen: Int)

  var question: Question? {
    if case .question(let question) = self { question } else { nil }
  }
}

/// One line of typed text.
struct TextField {
  private static let longest = 254

  private(set) var text: String

  init(_ text: String = "") { self.text = text }

  mutating func edit(with key: Key) {
    switch key {
    case .character(let character): add(String(character))
    case .paste(let pasted): add(pasted.trimmed())
    case .backspace: _ = text.popLast()
    case .control("u"): text = ""
    default: break
    }
  }

  private mutating func add(_ more: String) {
    let scalars = text.unicodeScalars + more.unicodeScalars.filter { !$0.isControl }
    text = String(String.UnicodeScalarView(scalars.prefix(Self.longest)))
  }
}
