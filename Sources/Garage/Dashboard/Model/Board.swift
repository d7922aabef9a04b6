import GarageCore
import TerminalKit
import TextKit

/// The tiles, the screens that group them, and which of them is chosen.
struct Board {
  private var tiles: [Tile] = []
  private var positions: [String: Int] = [:]
  private(set) var screens: [Screen] = []
  private(set) var screen = 0
  /// The current screen's tiles, as places in `tiles`.
  private var shown: [Int] = []
  /// Each screen's tiles, as places in `tiles`.
  private var members: [[Int]] = []
  /// A place in `shown`.
  private(set) var selection = 0
  private(set) var grid = Grid(widths: [], in: Size(width: 80, height: 21))
  private(set) var firstRow = 0
  private(set) var titles = ShortTitles()
  var isList = false {
    didSet { layOut(in: grid.size) }
  }
  /// With one, the tiles of all screens that have each of its words are shown.
  var search = "" {
    didSet { if search != oldValue { showAgain(choosing: selected?.device.name) } }
  }

  var count: Int { shown.count }
  var selected: Tile? { shown.indices.contains(selection) ? tile(at: selection) : nil }

  func tile(at place: Int) -> Tile { tiles[shown[place]] }

  func needsAttention(screen: Int) -> Bool { members[screen].contains { tiles[$0].needsAttention } }

  func hasAlert(screen: Int) -> Bool { members[screen].contains { tiles[$0].hasAlert } }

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
    members = screens.map { $0.tiles.compactMap { positions[$0] } }
    titles = ShortTitles(tiles.map(\.title))
    screen = screens.firstIndex { $0.name.lowercased() == name?.lowercased() } ?? 0
    showAgain(choosing: chosen)
  }

  mutating func mark(alerted: Set<String>, plan: (String) -> DoorPlan?) {
    for index in tiles.indices {
      let device = tiles[index].device
      tiles[index].hasAlert = alerted.contains(device.name)
      tiles[index].plan = device.kind == .door ? plan(device.name) : nil
    }
  }

  mutating func noteConnection(_ link: LinkID, at now: Instant) {
    for index in tiles.indices where tiles[index].device.links.contains(link) {
      tiles[index].noteConnection(at: now)
    }
  }

  mutating func turn(to index: Int) {
    (screen, search) = (index, "")
    showAgain(choosing: nil)
  }

  private mutating func showAgain(choosing name: String?) {
    let words = search.lowercased().split(separator: " ").compactMap { NamePattern("*\($0)*") }
    shown =
      words.isEmpty
      ? (members.indices.contains(screen) ? members[screen] : [])
      : Set(members.joined()).sorted().filter { place in
        let text = "\(tiles[place].title) \(tiles[place].device.name)"
        return words.allSatisfy { $0.matches(text) }
      }
    (selection, firstRow) = (0, 0)
    layOut(in: grid.size)
    select(shown.firstIndex { tiles[$0].device.name == name } ?? 0)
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
    grid =
      isList
      ? Grid(lines: shown.count, in: size)
      : Grid(widths: shown.map { tiles[$0].device.tileColumns }, in: size)
    select(selection)
  }
}

extension Device {
  fileprivate var tileColumns: Int { columns ?? (kind == .door ? 2 : 1) }
}
