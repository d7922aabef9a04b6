import TerminalKit

/// Where each tile goes. Tiles are as large as lets all of them fit; failing that, they scroll.
struct Grid {
  struct Slot {
    let row: Int
    let column: Int
    let span: Int
  }

  /// A column's least width and a tile's height, from the roomiest down.
  private static let scales = [
    (38, 10), (32, 9), (26, 8), (26, 7), (24, 6), (24, 5), (20, 5), (20, 4),
  ]

  let size: Size
  private(set) var slots: [Slot] = []
  /// The places of each row's tiles, from left to right.
  private(set) var rows: [[Int]] = []
  private(set) var tileHeight = 0
  private var columns = 1

  /// `widths` has each tile's number of columns.
  init(widths: [Int], in size: Size) {
    self.size = size
    let needed = widths.reduce(0, +)
    for (width, height) in Self.scales {
      let least = size.width >= 40 ? 2 : 1
      // A few tiles spread out over a wide screen, though not without limit.
      columns = max(least, min(size.width / width, max(needed, size.width / 50)))
      tileHeight = height
      pack(widths)
      guard rows.count <= size.height / height else { continue }
      // They take up the rows that are left over, as long as they stay wider than tall.
      let tallest = min(12, size.width / columns / 3)
      tileHeight = max(height, min(tallest, size.height / max(1, rows.count)))
      return
    }
  }

  /// A list: one line each, in as few columns as lets all of them fit.
  init(lines count: Int, in size: Size) {
    self.size = size
    let needed = (count + max(1, size.height) - 1) / max(1, size.height)
    columns = max(1, min(size.width / 26, max(needed, size.width / 70)))
    tileHeight = 1
    pack(Array(repeating: 1, count: count))
  }

  var visibleRows: Int { max(1, size.height / tileHeight) }

  /// A tile's place in `area`, when that starts with `firstRow`.
  func rect(of place: Int, in area: Rect, firstRow: Int) -> Rect {
    let slot = slots[place]
    let left = slot.column * size.width / columns
    let right = (slot.column + slot.span) * size.width / columns
    return Rect(
      x: area.x + left, y: area.y + (slot.row - firstRow) * tileHeight, width: right - left,
      height: tileHeight)
  }

  /// The tile straight above or below, or the nearest to that.
  func place(from place: Int, rows distance: Int) -> Int {
    let slot = slots[place]
    let row = rows[min(max(0, slot.row + distance), rows.count - 1)]
    return row.last { slots[$0].column <= slot.column } ?? place
  }

  /// A narrow tile moves up into the gap that a wide one left.
  private mutating func pack(_ widths: [Int]) {
    (slots, rows) = ([], [])
    var used: [Int] = []
    var firstOpen = 0
    for (place, width) in widths.enumerated() {
      let span = min(width, columns)
      while firstOpen < used.count, used[firstOpen] == columns { firstOpen += 1 }
      var row = span == 1 ? firstOpen : max(0, used.count - 1)
      if row == used.count || used[row] + span > columns {
        row = used.count
        used.append(0)
        rows.append([])
      }
      slots.append(Slot(row: row, column: used[row], span: span))
      rows[row].append(place)
      used[row] += span
    }
  }
}
