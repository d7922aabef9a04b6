import Glibc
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

  /// The path from the root, with `~` as `home` and a relative path taken from `base`.
  public static func absolute(_ path: String, from base: String, home: String) -> String {
    if path == "~" { return home }
    if let rest = path.after(prefix: "~/") { return "\(home)/\(rest)" }
    return path.hasPrefix("/") ? path : "\(base)/\(path)"
  }

  /// The one spelling of a path that exists: no symlink, no `..`.
  public static func canonical(_ path: String) -> String {
    var buffer = [CChar](repeating: 0, count: Int(PATH_MAX))
    return realpath(path, &buffer) == nil ? path : String(nulTerminated: buffer)
  }

  /// Where a chain of symlinks ends, whether or not a file is there yet.
  public static func followingLinks(_ path: String) -> String {
    var current = path
    var buffer = [CChar](repeating: 0, count: Int(PATH_MAX) + 1)
    for _ in 0..<40 {
      let length = readlink(current, &buffer, Int(PATH_MAX))
      guard length > 0 else { break }
      buffer[length] = 0
      let target = String(nulTerminated: buffer)
      current = target.hasPrefix("/") ? target : "\(folder(of: current))/\(target)"
    }
    return current
  }
}
