import TextKit

/// What the screen is to show, cell by cell.
package struct Frame: Sendable {
  /// Plain data, so that a frame is cheap to make and to compare.
  struct Cell: Equatable {
    /// The right half of a wide character.
    static let covered: UInt32 = 0
    /// Codes from here on are places in `clusters`; the others are Unicode scalars.
    static let firstCluster: UInt32 = 0x110000

    var code: UInt32 = 0x20
    var style = Style.plain
  }

  package enum Alignment: Sendable {
    case left, centre, right
  }

  package let size: Size
  package let isASCII: Bool
  /// Nothing is drawn outside this.
  package var clip: Rect
  private(set) var cells: [Cell]
  private var clusters: [Character] = []

  package init(_ size: Size, isASCII: Bool = false) {
    self.size = size
    self.isASCII = isASCII
    clip = Rect(width: size.width, height: size.height)
    cells = Array(repeating: Cell(), count: size.width * size.height)
  }

  package var bounds: Rect { Rect(width: size.width, height: size.height) }

  /// The rows as text, without trailing spaces.
  package var rows: [String] {
    (0..<size.height).map { row in
      var text = String((0..<size.width).compactMap { character(at: row * size.width + $0) })
      while text.last == " " { text.removeLast() }
      return text
    }
  }

  /// Writes in the first row of `area`. What does not fit ends in an ellipsis.
  package mutating func write(_ line: Line, in area: Rect, _ alignment: Alignment = .left) {
    guard area.width > 0, area.height > 0 else { return }
    let spare = area.width - line.columns
    var x = area.x + (alignment == .left ? 0 : max(0, spare) / (alignment == .centre ? 2 : 1))
    let end = spare < 0 ? area.right - 1 : area.right
    for span in line.spans {
      for character in span.text {
        let columns = character.columns
        guard x + columns <= end else { return put("…", x: x, y: area.y, span.style) }
        if columns > 0 { put(character, columns: columns, x: x, y: area.y, span.style) }
        x += columns
      }
    }
  }

  /// Writes one line a row, as far as `area` reaches.
  package mutating func write(_ lines: [Line], in area: Rect, _ alignment: Alignment = .left) {
    for (index, line) in lines.enumerated() { write(line, in: area.row(index), alignment) }
  }

  /// `glyph` must be one column wide.
  package mutating func fill(_ area: Rect, with glyph: Character = " ", _ style: Style = .plain) {
    let cell = Cell(code: code(for: glyph), style: style)
    for y in area.y..<area.bottom {
      for x in area.x..<area.right where holds(x: x, y: y) { set(cell, at: y * size.width + x) }
    }
  }

  /// Dims all that is drawn so far, as the background of a dialog.
  package mutating func fade() {
    for index in cells.indices { cells[index].style = .faint }
  }

  /// Nil for the right half of a wide character.
  func character(at index: Int) -> Character? {
    let code = cells[index].code
    if code >= Cell.firstCluster { return clusters[Int(code - Cell.firstCluster)] }
    return code == Cell.covered ? nil : Unicode.Scalar(code).map(Character.init)
  }

  private mutating func put(
    _ character: Character, columns: Int = 1, x: Int, y: Int, _ style: Style
  ) {
    guard holds(x: x, y: y), holds(x: x + columns - 1, y: y) else { return }
    let index = y * size.width + x
    let cell = Cell(code: code(for: character), style: style)
    set(cell, at: index)
    guard columns == 2 else { return }
    set(cell, at: index + 1)
    if !isASCII { cells[index + 1].code = Cell.covered }
  }

  private func holds(x: Int, y: Int) -> Bool {
    clip.contains(x: x, y: y) && bounds.contains(x: x, y: y)
  }

  /// Sets a cell, and blanks the other half of a wide character that it overwrites.
  private mutating func set(_ cell: Cell, at index: Int) {
    if cells[index].code == Cell.covered { cells[index - 1].code = 0x20 }
    if index + 1 < cells.count, cells[index + 1].code == Cell.covered {
      cells[index + 1].code = 0x20
    }
    cells[index] = cell
  }

  private mutating func code(for character: Character) -> UInt32 {
    let scalars = character.unicodeScalars
    let first = scalars[scalars.startIndex]
    if isASCII { return first.asciiStandIn.value }
    // No real character has more parts than a family emoji.
    guard (2...12).contains(scalars.count) else { return first.value }
    clusters.append(character)
    return Cell.firstCluster + UInt32(clusters.count - 1)
  }
}
