import JSON
import TextKit

/// The part of Home Assistant's template language that devices use to pick out a state: paths,
/// a few filters, `==`, `!=` and conditions. It is read once and rendered for each message.
public struct Template: Equatable, Sendable {
  /// What a template makes of one payload.
  public enum Outcome: Equatable, Sendable {
    case text(String)
    /// The payload is about something else: a path is missing, or the output is empty.
    case nothing
    /// The payload does not fit: it is not JSON or not a number, a condition meets a null, or it
    /// needs too much work.
    case unfit
  }

  /// The most bytes that a template may have.
  public static let longest: Int = 2048
  /// The most conditions, brackets and filters that may lie inside one another.
  public static let deepest: Int = 16

  /// The template as it was written.
  public let text: String
  private let parts: [Part]

  public init(_ text: String) throws(TemplateError) {
    guard text.utf8.count <= Self.longest else {
      throw TemplateError("it is longer than \(Self.longest) bytes")
    }
    var parser = Parser(tokens: try Lexer.tokens(in: text)[...])
    self.text = text
    parts = try parser.readAll()
  }

  /// Renders with `payload` as `value`. `json` gives `value_json`, and is asked only if needed.
  ///
  /// Home Assistant takes a missing path as false, which would turn a battery report into
  /// "closed". Here it gives `.nothing`, unless the template has a `default` for it.
  public func render(_ payload: String, json: @escaping () -> JSONValue?) -> Outcome {
    var renderer = Renderer(payload: payload, readJSON: json)
    do {
      let output = try renderer.render(parts).trimmed()
      return output.isEmpty ? .nothing : .text(output)
    } catch {
      return error == .missing ? .nothing : .unfit
    }
  }
}

/// Why a template cannot be used.
public struct TemplateError: Error, Equatable, Sendable, CustomStringConvertible {
  public let description: String

  init(_ description: String) { self.description = description }
}
