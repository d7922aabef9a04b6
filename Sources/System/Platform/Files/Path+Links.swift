import Glibc
import SystemKit

extension Path {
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
