import TerminalKit

/// Numbers and states three rows high, to be read from across a room.
enum LargeText {
  private static let glyphs: [Character: [String]] = [
    "0": ["┏━┓", "┃ ┃", "┗━┛"], "1": ["╺┓ ", " ┃ ", "╺┻╸"], "2": ["╺━┓", "┏━┛", "┗━╸"],
    "3": ["╺━┓", " ━┫", "╺━┛"], "4": ["╻ ╻", "┗━┫", "  ╹"], "5": ["┏━╸", "┗━┓", "╺━┛"],
    "6": ["┏━╸", "┣━┓", "┗━┛"], "7": ["╺━┓", "  ┃", "  ╹"], "8": ["┏━┓", "┣━┫", "┗━┛"],
    "9": ["┏━┓", "┗━┫", "╺━┛"], "-": ["  ", "╺╸", "  "], ".": [" ", " ", "•"],
    "c": ["┏━╸", "┃  ", "┗━╸"], "d": ["┳━┓", "┃ ┃", "┻━┛"], "e": ["┏━╸", "┣━ ", "┗━╸"],
    "f": ["┏━╸", "┣━ ", "╹  "], "g": ["┏━╸", "┃╺┓", "┗━┛"], "i": ["╻", "┃", "╹"],
    "l": ["╻  ", "┃  ", "┗━╸"], "n": ["┏┓╻", "┃┃┃", "╹┗┛"], "o": ["┏━┓", "┃ ┃", "┗━┛"],
    "p": ["┏━┓", "┣━┛", "╹  "], "s": ["┏━╸", "┗━┓", "╺━┛"], "t": ["╺┳╸", " ┃ ", " ╹ "],
  ]

  /// Nil if the font lacks a character, or `area` has no room for the text and two more rows.
  static func lines(of text: String, _ style: Style, in area: Rect, of frame: Frame) -> [Line]? {
    guard area.height >= 5, !frame.isASCII else { return nil }
    let letters = text.compactMap { glyphs[$0] }
    let rows = (0..<3).map { row in Line(letters.map { $0[row] }.joined(), style) }
    return letters.count == text.count && rows[0].columns <= area.width ? rows : nil
  }
}
