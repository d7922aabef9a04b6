import GarageCore
import TerminalKit

/// The tiles, the screens that group them, and which of them is chosen.
struct Board {
  private var tiles: [Tile] = []
  private var positions: [String: Int] = [:]
  private(set) var screens: [Screen] = []
  private(set) var screen = 0
  /// The current screen's tiles, as places in `tiles`.
  private var shown: [Int] = []
  /// Each screen's doors, as places in `tiles`.
  private var doors: [[Int]] = []
  /// A place in `shown`.
  private(set) var selection = 0
  private(set) var grid = Grid(widths: [], in: Size(width: 80, height: 21))
  private(set) var firstRow = 0

  var count: Int { shown.count }
  var selected: Tile? { shown.indices.contains(selection) ? tile(at: selection) : nil }

  func tile(at place: Int) -> Tile { tiles[shown[place]] }

  func needsAttention(screen: Int) -> Bool { doors[screen].contains { tiles[$0].needsAttention } }

  subscript(name: String) -> Tile? {
    get { positions[name].map { tiles[$0] } }
    set { if let index = positions[name], let newValue { tiles[index] = newValue } }
  }

  /// Keeps the graphs of devices that did not change, and the choice of screen and tile.
  mutating func replace(_ statuses: [DeviceStatus], screens: [Screen], preferring name: String?) {
    let chosen = selected?.device.name
    tiles = statuses.map { status in
      guard var tile = self[status.name], tile.device == status.device else { return Tile(status) }
      if tile.status != status { tile.update(status) }
      return tile
    }
    positions = Dictionary(zip(statuses.map(\.name), 0...)) { first, _ in first }
    self.screens = screens
    doors = screens.map {
      $0.tiles.compactMap { positions[$0] }.filter { tiles[$0].device.kind == .door }
    }
    turn(to: screens.firstIndex { $0.name.lowercased() == name?.lowercased() } ?? 0)
    select(shown.firstIndex { tiles[$0].device.name == chosen } ?? 0)
  }

  mutating func noteConnection(_ link: LinkID, at now: Instant) {
    for index in tiles.indices where tiles[index].device.links.contains(link) {
      tiles[index].noteConnection(at: now)
    }
  }

  mutating func turn(to index: Int) {
    screen = index
    shown = screens.indices.contains(index) ? screens[index].tiles.compactMap { positions[$0] } : []
    (selection, firstRow) = (0, 0)
    layOut(in: grid.size)
  }

  mutating func fit(into size: Size) {
    if size != grid.size { layOut(in: size) }
  }

  /// Scrolls the tile into view, clear of the `covering` rows at the bottom.
  mutating func select(_ place: Int, covering: Int = 0) {
    guard shown.indices.contains(place) else { return }
    selection = place
    let row = grid.slots[place].row
    let clearRows = max(1, (grid.size.height - covering) / grid.tileHeight)
    firstRow = max(0, min(firstRow, row, grid.rows.count - grid.visibleRows), row - clearRows + 1)
  }

  mutating func move(rows: Int) {
    if selected != nil { select(grid.place(from: selection, rows: rows)) }
  }

  /// Goes on into the next row, and round from the last tile to the first.
  mutating func move(across step: Int) {
    let order = grid.rows.flatMap { $0 }
    guard let index = order.firstIndex(of: selection) else { return }
    select(order[(index + step + order.count) % order.count])
  }

  private mutating func layOut(in size: Size) {
    grid = Grid(widths: shown.map { tiles[$0].device.tileColumns }, in: size)
    select(selection)
  }
}

extension Device {
  fileprivate var tileColumns: Int { columns ?? (kind == .door ? 2 : 1) }
}
