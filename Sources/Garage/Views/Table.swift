import TextKit

/// Rows of text in aligned columns.
package enum Table {
  package static func text(_ rows: [[String]]) -> String { lines(rows).joined(separator: "\n") }

  package static func lines(_ rows: [[String]]) -> [String] {
    // One long value must not push every other row off the screen.
    let widest = 40
    var widths: [Int] = []
    for row in rows {
      widths += repeatElement(0, count: max(0, row.count - widths.count))
      for (column, cell) in row.enumerated() {
        widths[column] = max(widths[column], min(cell.columns, widest))
      }
    }
    return rows.map { row in
      let last = row.lastIndex { !$0.isEmpty } ?? 0
      return row.prefix(last + 1).enumerated().map { column, cell in
        column == last
          ? cell : cell + String(repeating: " ", count: max(0, widths[column] - cell.columns) + 2)
      }.joined()
    }
  }
}
