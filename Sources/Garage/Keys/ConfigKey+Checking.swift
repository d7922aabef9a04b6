import GarageCore
import JSON
import Template
import TextKit

extension ConfigKey.Shape {
  /// What is wrong with one value, in words that follow its key. It never quotes a secret.
  package func fault(in value: JSONValue) -> String? {
    switch self {
    case .object:
      return value.members == nil ? "must be an object, in { }" : nil
    case .words:
      let isValid = value.members?.allSatisfy { $0.value.scalarText != nil } ?? false
      return isValid ? nil : #"must map payloads to words, such as {"1": "Open"}"#
    case .arguments:
      let words = value.arguments ?? []
      let isValid = !words.isEmpty && !words.contains { $0.utf8.contains(0) }
      return isValid ? nil : #"must be a program and its arguments, such as ["pass", "mqtt"]"#
    default:
      guard let text = value.scalarText else { return "must be one value, not a list or an object" }
      return fault(in: text)
    }
  }

  private func fault(in text: String) -> String? {
    func unless(_ isValid: Bool, _ advice: @autoclosure () -> String) -> String? {
      isValid ? nil : "cannot be \(text.quoted); \(advice())"
    }
    switch self {
    case .payload, .words, .arguments, .object: return nil
    case .text, .secret: return text.utf8.contains(0) ? "has a NUL character; remove it" : nil
    case .file: return unless(!text.isEmpty && !text.utf8.contains(0), "give a path")
    case .topic: return Topic.fault(in: text)
    case .filter: return Topic.filterFault(in: text)
    case .jsonPath: return unless(JSONPath(text) != nil, "use a path such as a.b or a[0].b")
    case .duration: return unless(Seconds(duration: text) != nil, Seconds.durationAdvice)
    case .durationOrFalse:
      return unless(
        Seconds(duration: text) != nil || Bool(setting: text) == false,
        "\(Seconds.durationAdvice), or false")
    case .number: return unless(Double(decimal: text.trimmed()) != nil, "use a number")
    case .flag: return unless(Bool(setting: text) != nil, "use true or false")
    case .choice(let words):
      return unless(words.contains(text.trimmed().lowercased()), "use \(words.listed())")
    case .integer(let range):
      return unless(
        Int(setting: text).map(range.contains) ?? false,
        "use a whole number from \(range.lowerBound) to \(range.upperBound)")
    case .template:
      do { _ = try Template(text) } catch { return "is not supported: \(error)" }
      return nil
    }
  }
}

extension Int {
  package init?(setting text: String) {
    guard let number = Double(decimal: text.trimmed()).flatMap(Int.init(exactly:)) else {
      return nil
    }
    self = number
  }
}

extension JSONValue {
  /// A list of words, or one text split at the spaces outside its quotes. No shell ever sees it.
  package var arguments: [String]? {
    if let array {
      let words = array.compactMap(\.scalarText)
      return words.count == array.count ? words : nil
    }
    guard let string else { return nil }
    var words: [String] = []
    var word: String?
    var quote: Character?
    for character in string + " " {
      if character == quote {
        quote = nil
      } else if quote == nil, character == "\"" || character == "'" {
        (quote, word) = (character, word ?? "")
      } else if quote == nil, character.isWhitespace {
        if let finished = word { words.append(finished) }
        word = nil
      } else {
        word = (word ?? "") + String(character)
      }
    }
    return quote == nil ? words : nil
  }
}
