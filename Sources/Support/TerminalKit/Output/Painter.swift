/// Remembers what the terminal shows, and writes only the cells that differ.
package struct Painter {
  private let hasColour: Bool
  private var shown: Frame?
  private var output: [UInt8] = []
  private var pen = Style.plain
  /// The cell that the cursor is on, if that is certain.
  private var cursor: Int?

  package init(hasColour: Bool) { self.hasColour = hasColour }

  /// Makes the next frame a full repaint, for when something else has written to the terminal.
  package mutating func forget() { shown = nil }

  /// The bytes that turn the screen into `frame`; none if nothing changed.
  package mutating func bytes(showing frame: Frame) -> [UInt8] {
    (output, cursor) = ([], nil)
    if shown?.size != frame.size {
      output += "\u{1B}[0m\u{1B}[2J".utf8
      (shown, pen) = (nil, .plain)
    }
    let old = shown ?? Frame(frame.size)
    for row in 0..<frame.size.height { paint(row: row, of: frame, over: old) }
    shown = frame
    return output
  }

  private mutating func paint(row: Int, of frame: Frame, over old: Frame) {
    let end = (row + 1) * frame.size.width
    var mustRepaintRest = false
    cursor = nil
    for index in row * frame.size.width..<end {
      let cell = frame.cells[index]
      let isCluster = cell.code >= Frame.Cell.firstCluster
      let isSame =
        isCluster
        ? cell.style == old.cells[index].style
          && frame.character(at: index) == old.character(at: index)
        : cell == old.cells[index]
      guard mustRepaintRest || !isSame, let character = frame.character(at: index) else { continue }
      let isWide = index + 1 < end && frame.cells[index + 1].code == Frame.Cell.covered
      if cell.style != pen { output += cell.style.sequence(hasColour: hasColour).utf8 }
      pen = cell.style
      // Terminals disagree on the width of wide characters and clusters. So clear the cells first,
      // set the cursor again afterwards, and repaint the rest of the row after a cluster.
      if isWide { write("  ", at: index, width: frame.size.width) }
      write(String(character), at: index, width: frame.size.width)
      if isWide || isCluster { cursor = nil }
      mustRepaintRest = mustRepaintRest || isCluster
    }
  }

  private mutating func write(_ text: String, at index: Int, width: Int) {
    if cursor != index { output += "\u{1B}[\(index / width + 1);\(index % width + 1)H".utf8 }
    output += text.utf8
    cursor = index + 1
  }
}
