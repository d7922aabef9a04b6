import TerminalKit

/// Numbers three rows high, to be read from across a room.
enum LargeDigits {
  private static let glyphs: [Character: [String]] = [
    "0": ["┏━┓", "┃ ┃", "┗━┛"], "1": ["╺┓ ", " ┃ ", "╺┻╸"], "2": ["╺━┓", "┏━┛", "┗━╸"],
    "3": ["╺━┓", " ━┫", "╺━┛"], "4": ["╻ ╻", "┗━┫", "  ╹"], "5": ["┏━╸", "┗━┓", "╺━┛"],
    "6": ["┏━╸", "┣━┓", "┗━┛"], "7": ["╺━┓", "  ┃", "  ╹"], "8": ["┏━┓", "┣━┫", "┗━┛"],
    "9": ["┏━┓", "┗━┫", "╺━┛"], "-": ["  ", "╺╸", "  "], ".": [" ", " ", "•"],
  ]

  /// Nil if `text` has a character that the font lacks.
  static func lines(of text: String, _ style: Style) -> [Line]? {
    let letters = text.compactMap { glyphs[$0] }
    guard letters.count == text.count else { return nil }
    return (0..<3).map { row in Line(letters.map { $0[row] }.joined(), style) }
  }
}
