/// How a cell looks. The colours are the terminal's own, so they suit its theme.
package struct Style: Equatable, Sendable {
  package enum Colour: UInt8, Sendable {
    case red = 31
    case green, yellow, blue, magenta, cyan
    case standard = 39
  }

  package enum Weight: UInt8, Sendable {
    case normal, bold, faint
  }

  package var colour: Colour
  package var weight: Weight
  package var isReversed: Bool

  package init(_ colour: Colour = .standard, _ weight: Weight = .normal, isReversed: Bool = false) {
    self.colour = colour
    self.weight = weight
    self.isReversed = isReversed
  }

  package static let plain: Style = Style()
  package static let bold: Style = Style(.standard, .bold)
  package static let faint: Style = Style(.standard, .faint)

  func sequence(hasColour: Bool) -> String {
    var text = "\u{1B}[0"
    if weight != .normal { text += ";\(weight.rawValue)" }
    if isReversed { text += ";7" }
    if hasColour, colour != .standard { text += ";\(colour.rawValue)" }
    return text + "m"
  }
}
