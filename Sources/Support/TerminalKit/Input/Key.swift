/// Something that came from the keyboard.
package enum Key: Equatable, Sendable {
  case character(Character)
  /// A letter with Ctrl, in lower case.
  case control(Character)
  case up, down, left, right
  case home, end, pageUp, pageDown
  case enter, escape, backspace, tab, backTab
  /// Text that was not typed. It is never taken for keys.
  case paste(String)
  case other
}
