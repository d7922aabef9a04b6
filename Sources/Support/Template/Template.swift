import JSON
import TextKit

/// The expressions of Home Assistant's template language, which devices use to pick a state out of
/// a payload. It has no loops and no clock. It is read once and rendered for each message.
public struct Template: Equatable, Sendable {
  /// What becomes of one payload.
  public enum Outcome: Equatable, Sendable {
    case text(String)
    /// The payload is about something else: a path is missing, or the output is empty.
    case nothing
    /// The payload cannot be read.
    case unfit
  }

  public struct Output: Equatable, Sendable {
    /// Without the white space around it.
    public let text: String
    /// Whether it rests on a reading that failed, as with `default('closed')` on a missing path.
    public let isGuess: Bool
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

  public static func == (left: Template, right: Template) -> Bool { left.text == right.text }

  /// Renders for a payload that no other template reads.
  public func render(_ payload: String, json: @escaping () -> JSONValue?)
    -> Result<Output, RenderError>
  {
    render(TemplateInput(payload, json: json))
  }

  /// Home Assistant takes a missing path and a null as false, which would turn a battery report
  /// into "closed". Here they end the rendering, unless the template asks about them.
  public func render(_ input: TemplateInput) -> Result<Output, RenderError> {
    let renderer = Renderer(input)
    do {
      let text = try renderer.render(parts).trimmed()
      return .success(Output(text: text, isGuess: renderer.evidence != .sound))
    } catch {
      return .failure(error as? RenderError ?? .tooMuchWork)
    }
  }
}

/// Why a template cannot be used.
public struct TemplateError: Error, Equatable, Sendable, CustomStringConvertible {
  public let description: String

  init(_ description: String) { self.description = description }
}

/// Why a template gives no output for a payload.
public enum RenderError: Error, Equatable, Sendable {
  /// The payload lacks a path, or the template asks to keep the old state.
  case missing
  /// The device has no reading: it sent null or nan.
  case noReading
  case notJSON
  /// A value does not suit what is done with it. The text says which, and how.
  case mismatch(String)
  case tooMuchWork
}

extension String {
  /// Whether this is how firmware spells a reading that failed.
  public var isFailedReading: Bool {
    utf8.count <= 9 && utf8.contains { $0 | 0x20 == UInt8(ascii: "n") }
      && (self == "None" || self == "null"
        || ["nan", "inf", "infinity"].contains(lowercased().trimmed { $0 == "-" || $0 == "+" }))
  }
}
