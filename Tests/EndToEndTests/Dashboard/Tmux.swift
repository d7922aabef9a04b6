import Foundation

/// A shell in a private tmux, which shows what a terminal makes of the program's output.
final class Tmux {
  private let home: Home
  private let prefix: [String]

  init(in home: Home, columns: Int = 80, rows: Int = 24) throws {
    self.home = home
    let socket = "\(home.path)/tmux"
    prefix = ["tmux", "-u", "-S", socket, "-f", "/dev/null"]
    _ = try Child(prefix + ["-D"], environment: home.environment, folder: home.path)
    try waitUntil("tmux to listen") { (try? run("-N", "set", "-g", "status", "off")) != nil }
    try run(
      "new-session", "-d", "-x", "\(columns)", "-y", "\(rows)", "-e", "G=\(Home.program)",
      "env PS1='ready> ' sh -i")
    try expect("ready>")
  }

  var screen: String {
    get throws { try run("capture-pane", "-p") }
  }

  /// Whether the main screen, the cursor and wrapping are all back.
  var isRestored: Bool {
    get throws { try run("display", "-p", "#{alternate_on}#{cursor_flag}#{wrap_flag}") == "011\n" }
  }

  /// Gives the shell a command, in which `$G` is the program.
  func enter(_ command: String) throws {
    try run("send-keys", "-l", command)
    try press("Enter")
  }

  /// Keys by tmux's names.
  func press(_ keys: String...) throws { for key in keys { try run("send-keys", key) } }

  func paste(_ text: String, isMarked: Bool) throws {
    try run("set-buffer", text)
    try run("paste-buffer", isMarked ? "-dp" : "-d")
  }

  /// Waits until the screen has all of `texts`, and none of `absent`.
  func expect(_ texts: String..., without absent: String...) throws {
    try waitUntil("\(texts) without \(absent) in\n\((try? screen) ?? "")") {
      let screen = try screen
      return texts.allSatisfy(screen.contains) && !absent.contains(where: screen.contains)
    }
  }

  @discardableResult
  func run(_ arguments: String...) throws -> String {
    let child = try Child(prefix + arguments, environment: home.environment, folder: home.path)
    guard try child.wait() == 0 else { throw RigError(child.description) }
    return child.output
  }
}
