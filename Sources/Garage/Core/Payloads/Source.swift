import JSON
import Template

/// A topic, and the part of its payloads that matters.
package struct Source: Equatable, Sendable {
  package enum Selector: Equatable, Sendable {
    case whole
    /// The first of these that the payload has. After other paths, `$` is a bare payload.
    case paths([JSONPath])
    case template(Template)
  }

  package var topic: Topic
  package var selector: Selector
  /// Whether a reading that failed passes, as `None` or as a template's default. Nothing that
  /// decides about a door is lenient.
  package var isLenient: Bool
  /// Whether other devices' codes come here too, as from a radio bridge.
  package var isShared: Bool = false
  /// Which of a door's end switches it reports.
  package var endSwitch: Int = 0

  package init(_ topic: Topic, _ selector: Selector = .whole, isLenient: Bool = false) {
    self.topic = topic
    self.selector = selector
    self.isLenient = isLenient
  }

  /// `.nothing` is a payload about something else; `.unfit` one that cannot be read.
  func select(from payload: PayloadReader) -> Template.Outcome {
    do {
      return .text(try read(payload))
    } catch .missing {
      return .nothing
    } catch .noReading where isLenient {
      return .text("None")
    } catch {
      return .unfit
    }
  }

  /// Whether what is none of a device's words is another's, and no failed reading.
  func isForAnother(_ selection: Template.Outcome) -> Bool {
    guard isShared, case .text(let text) = selection else { return false }
    return !text.isFailedReading
  }

  func read(_ payload: PayloadReader) throws(RenderError) -> String {
    guard let text = payload.text else { throw .mismatch("it is not UTF-8 text") }
    guard !text.withoutPadding.isEmpty else { throw .mismatch("it holds no state") }
    switch selector {
    case .whole: return text
    case .paths(let paths): return try Self.follow(paths, in: payload, text: text)
    case .template(let template):
      let output = try payload.render(template).get()
      if output.text.isEmpty { throw .missing }
      if output.isGuess, !isLenient, output.text != DoorState.unknown.rawValue { throw .noReading }
      return output.text
    }
  }

  private static func follow(_ paths: [JSONPath], in payload: PayloadReader, text: String)
    throws(RenderError) -> String
  {
    let root = payload.json
    let isBare = root?.members == nil && root?.array == nil
    let isRoot = { (path: JSONPath) in path.text == "$" }
    guard let root else {
      // JSON that was cut short is no bare word.
      guard paths.contains(where: isRoot), !text.withoutPadding.hasPrefix("{") else {
        throw text.withoutPadding.isFailedReading ? .noReading : .notJSON
      }
      return text
    }
    let found = paths.lazy.filter { isBare || paths.count == 1 || !isRoot($0) }
      .compactMap(payload.value).first
    guard let found else { throw root == .null ? .noReading : isBare ? .notJSON : .missing }
    if found == .null { throw .noReading }
    return found.scalarText ?? found.compact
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
