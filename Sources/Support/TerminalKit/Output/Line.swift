import TextKit

/// One row of styled text. Control characters are spelled out, so none can reach the terminal.
package struct Line: Equatable, Sendable {
  struct Span: Equatable {
    var text: String
    var style: Style
  }

  private(set) var spans: [Span] = []
  package private(set) var columns: Int = 0

  package init() {}

  package init(_ text: String, _ style: Style = .plain) {
    let safe = text.escaped
    spans = [Span(text: safe, style: style)]
    columns = safe.columns
  }

  package init(repeating glyph: Character, count: Int, _ style: Style = .plain) {
    let (safe, count) = (String(glyph).escaped, max(0, count))
    spans = [Span(text: String(repeating: safe, count: count), style: style)]
    columns = safe.columns * count
  }

  package static func += (line: inout Line, more: Line) {
    line.spans += more.spans
    line.columns += more.columns
  }

  package static func + (line: Line, more: Line) -> Line {
    var result = line
    result += more
    return result
  }

  /// The line for printing outside a frame.
  package func text(isStyled: Bool, isASCII: Bool) -> String {
    var text = ""
    var pen = Style.plain
    for span in spans {
      if isStyled, span.style != pen {
        pen = span.style
        text += pen.sequence(hasColour: true)
      }
      text += isASCII ? span.text.inASCII : span.text
    }
    return pen == .plain ? text : text + Style.plain.sequence(hasColour: true)
  }

  /// `text` in rows of at most `width`, broken between words where it can be.
  package static func wrapping(_ text: String, to width: Int, _ style: Style = .plain) -> [Line] {
    var rows: [String] = []
    var (row, used) = ("", 0)
    for word in text.escaped.split(separator: " ") {
      if used > 0 {
        let fits = used + 1 + word.columns <= width || word.columns > width
        if fits { (row, used) = (row + " ", used + 1) } else { used = width }
      }
      for character in word {
        if used + character.columns > width, !row.isEmpty {
          rows.append(row)
          (row, used) = ("", 0)
        }
        row.append(character)
        used += character.columns
      }
    }
    return (rows + [row]).map { Line($0, style) }
  }
}
