import TerminalKit
import TextKit

/// Recent values as bars, one a column, scaled from the lowest to the highest.
struct Graph {
  private static let eighths: [Character] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"]

  private let values: ArraySlice<Double>
  private let low: Double
  private let high: Double

  init(_ values: ArraySlice<Double>) {
    self.values = values
    (low, high) = (values.min() ?? 0, values.max() ?? 0)
  }

  var rangeText: String { low < high ? "\(low.plainText)–\(high.plainText)" : "" }

  /// The top row first. One value is no graph.
  func lines(height: Int, _ style: Style) -> [Line] {
    guard values.count > 1, height > 0 else { return [] }
    // Halved, so that the difference of two huge values stays finite.
    let span = high / 2 - low / 2
    let bars = values.map { value in
      1 + Int((span > 0 ? (value / 2 - low / 2) / span : 0.3) * Double(8 * height - 2))
    }
    return (0..<height).reversed().map { row in
      Line(String(bars.map { Self.eighths[min(8, max(0, $0 - 8 * row))] }), style)
    }
  }
}
