/// What the environment says that the terminal can do.
package struct Capabilities: Equatable, Sendable {
  /// Whether it can move its cursor.
  package var canDraw: Bool
  package var hasColour: Bool
  package var hasUnicode: Bool

  /// `variable` gives nil for one that is unset or empty.
  package init(variable: (String) -> String?) {
    let kind = variable("TERM") ?? "dumb"
    let locale = (variable("LC_ALL") ?? variable("LC_CTYPE") ?? variable("LANG"))?.lowercased()
    let encoding = locale?.split(separator: "@").first ?? ""
    canDraw = kind != "dumb"
    hasColour = variable("NO_COLOR") == nil
    // The Linux console's font lacks most of the glyphs, whatever the locale says.
    hasUnicode = (encoding.hasSuffix("utf-8") || encoding.hasSuffix("utf8")) && kind != "linux"
  }
}
