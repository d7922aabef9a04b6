package struct Size: Equatable, Sendable {
  package var width: Int
  package var height: Int

  package init(width: Int, height: Int) {
    self.width = max(0, width)
    self.height = max(0, height)
  }
}

/// A block of cells, counted from the top left.
package struct Rect: Equatable, Sendable {
  package let x: Int
  package let y: Int
  package let width: Int
  package let height: Int

  package init(x: Int = 0, y: Int = 0, width: Int, height: Int) {
    self.x = x
    self.y = y
    self.width = max(0, width)
    self.height = max(0, height)
  }

  package var size: Size { Size(width: width, height: height) }
  package var right: Int { x + width }
  package var bottom: Int { y + height }

  package func inset(left: Int = 0, top: Int = 0, right: Int = 0, bottom: Int = 0) -> Rect {
    Rect(x: x + left, y: y + top, width: width - left - right, height: height - top - bottom)
  }

  /// One row; empty if there is no such row.
  package func row(_ index: Int) -> Rect {
    Rect(x: x, y: y + index, width: (0..<height).contains(index) ? width : 0, height: 1)
  }

  package var lastRow: Rect { row(height - 1) }

  /// A block of at most `size` in the middle.
  package func centring(_ size: Size) -> Rect {
    let (inner, tall) = (min(size.width, width), min(size.height, height))
    return Rect(x: x + (width - inner) / 2, y: y + (height - tall) / 2, width: inner, height: tall)
  }

  func contains(x column: Int, y row: Int) -> Bool {
    column >= x && column < right && row >= y && row < bottom
  }
}
