import JSON
import Template

/// Decodes a message once, however many devices read it.
package final class PayloadReader {
  /// Up to this many look-ups, searching an object's members is cheaper than indexing them.
  private static let fewLookUps = 8

  package let message: Message
  private var lookUps = 0
  private var indexes: [ArraySlice<JSONStep>: [String: JSONValue]] = [:]

  package init(_ message: Message) { self.message = message }

  /// Nil for a payload that is not UTF-8.
  private(set) lazy var text: String? = {
    let text = String(decoding: message.payload, as: UTF8.self)
    return text.utf8.elementsEqual(message.payload) ? text : nil
  }()

  private(set) lazy var json: JSONValue? = text.flatMap {
    try? JSONValue(parsing: Array($0.withoutPadding.utf8))
  }

  private lazy var input = TemplateInput(text ?? "") { [unowned self] in json }

  func render(_ template: Template) -> Result<Template.Output, RenderError> {
    withExtendedLifetime(self) { template.render(input) }
  }

  func value(at path: JSONPath) -> JSONValue? {
    guard let json else { return nil }
    lookUps += 1
    guard lookUps > Self.fewLookUps else { return path.value(in: json) }
    return path.value(in: json) { members, key, place in
      if indexes[place] == nil {
        indexes[place] = Dictionary(members.lazy.map { ($0.key, $0.value) }) { _, last in last }
      }
      return indexes[place]?[key]
    }
  }
}
