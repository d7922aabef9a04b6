import JSON
import Template

/// A topic, and the part of its payloads that matters.
package struct Source: Equatable, Sendable {
  package enum Selector: Equatable, Sendable {
    case whole
    /// The first of these that the payload has.
    case paths([JSONPath])
    case template(Template)
  }

  package var topic: Topic
  package var selector: Selector

  package init(_ topic: Topic, _ selector: Selector = .whole) {
    self.topic = topic
    self.selector = selector
  }

  /// `.nothing` is a payload about something else; `.unfit` one that cannot be read.
  package func select(from payload: [UInt8]) -> Template.Outcome {
    let text = String(decoding: payload, as: UTF8.self)
    guard text.utf8.elementsEqual(payload), !text.withoutPadding.isEmpty else { return .unfit }
    let json = { try? JSONValue(parsing: Array(text.withoutPadding.utf8)) }
    switch selector {
    case .whole: return .text(text)
    case .template(let template): return template.render(text, json: json)
    case .paths(let paths):
      guard let root = json() else { return .unfit }
      guard let value = paths.lazy.compactMap({ $0.value(in: root) }).first else {
        return root.members == nil && root.array == nil ? .unfit : .nothing
      }
      return value == .null ? .unfit : .text(value.scalarText ?? value.compact)
    }
  }
}

/// A source that answers yes or no: is the device online, is the door obstructed?
package struct Indicator: Equatable, Sendable {
  package var source: Source
  package var words: PayloadMap<Bool>

  package init(_ source: Source, words: PayloadMap<Bool>) {
    self.source = source
    self.words = words
  }
}
