/// Rows of text in aligned columns.
package enum Table {
  /// `width` measures a cell as the terminal will draw it.
  package static func lines(_ rows: [[String]], width: (String) -> Int = { $0.count }) -> [String] {
    // One long value must not push every other row off the screen.
    let widest = 40
    var widths: [Int] = []
    for row in rows {
      widths += repeatElement(0, count: max(0, row.count - widths.count))
      for (column, cell) in row.enumerated() {
        widths[column] = max(widths[column], min(width(cell), widest))
      }
    }
    return rows.map { row in
      let last = row.lastIndex { !$0.isEmpty } ?? 0
      return row.prefix(last + 1).enumerated().map { column, cell in
        column == last
          ? cell : cell + String(repeating: " ", count: max(0, widths[column] - width(cell)) + 2)
      }.joined()
    }
  }
}
