import TextKit

/// The parts of a file's path.
public enum Path {
  public static func folder(of path: String) -> String {
    guard let slash = path.lastIndex(of: "/") else { return "." }
    return slash == path.startIndex ? "/" : String(path[..<slash])
  }

  public static func name(of path: String) -> String {
    path.split(separator: "/").last.map(String.init) ?? path
  }

  /// The lock file of `path`.
  public static func lock(for path: String) -> String {
    "\(folder(of: path))/.\(name(of: path)).lock"
  }

  /// A short, safe file name that stands for any text.
  public static func digest(of text: String) -> String {
    text.utf8.digest.padded(to: 16, radix: 16)
  }

  /// The path from the root, with `~` as `home` and a relative path taken from `base`.
  public static func absolute(_ path: String, from base: String, home: String) -> String {
    if path == "~" { return home }
    if let rest = path.after(prefix: "~/") { return "\(home)/\(rest)" }
    return path.hasPrefix("/") ? path : "\(base)/\(path)"
  }

}
