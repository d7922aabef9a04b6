/// A named group of the dashboard's tiles.
package struct Screen: Equatable, Sendable {
  package var name: String
  /// The names of its devices, in order.
  package var tiles: [String]

  package init(_ name: String, tiles: [String]) {
    self.name = name
    self.tiles = tiles
  }
}
