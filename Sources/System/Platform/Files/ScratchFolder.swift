import Glibc
import SystemKit

/// A new folder for the user alone, among the temporary files.
public struct ScratchFolder: Sendable {
  public let path: String

  public init(prefix: String) throws(SystemError) {
    let parent = ThisProcess.variable("TMPDIR").flatMap { $0.hasPrefix("/") ? $0 : nil } ?? "/tmp"
    var template = Array("\(parent)/\(prefix)XXXXXX".utf8CString)
    guard mkdtemp(&template) != nil else { throw SystemError(errno) }
    path = String(nulTerminated: template)
  }

  /// Removes it with all that it holds. It follows no symlink.
  public func remove() { Self.remove(path) }

  private static func remove(_ path: String) {
    for name in File.names(in: path) { remove("\(path)/\(name)") }
    File.remove(path)
  }
}
