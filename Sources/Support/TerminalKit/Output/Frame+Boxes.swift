extension Frame {
  /// Draws a border with captions on it, and returns the padded inside.
  /// A heavy border shows the focus, even without colour.
  @discardableResult
  package mutating func box(
    _ area: Rect, _ style: Style, isHeavy: Bool = false, title: Line = Line(),
    footnote: Line = Line()
  ) -> Rect {
    let glyphs: [Character] =
      isHeavy ? ["━", "┃", "┏", "┓", "┗", "┛"] : ["─", "│", "╭", "╮", "╰", "╯"]
    for y in [area.y, area.bottom - 1] {
      fill(Rect(x: area.x, y: y, width: area.width, height: 1), with: glyphs[0], style)
    }
    for (side, x) in [area.x, area.right - 1].enumerated() {
      let edge = Rect(x: x, y: area.y, width: 1, height: area.height)
      fill(edge, with: glyphs[1], style)
      fill(edge.row(0), with: glyphs[2 + side], style)
      fill(edge.lastRow, with: glyphs[4 + side], style)
    }
    caption(title, on: area.row(0), .left)
    caption(footnote, on: area.lastRow, .right)
    return area.inset(left: 2, top: 1, right: 2, bottom: 1)
  }

  private mutating func caption(_ line: Line, on edge: Rect, _ alignment: Alignment) {
    guard line.columns > 0 else { return }
    let room = edge.inset(left: 1, right: 1)
    let spare = max(0, room.width - line.columns - 2)
    let gap = alignment == .left ? room.inset(right: spare) : room.inset(left: spare)
    fill(gap)
    write(line, in: gap.inset(left: 1, right: 1))
  }
}
