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
    let flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC
    if let folder = fdopendir(open(path, flags)) {
      while let entry = readdir(folder) {
        let name = entry.pointer(to: \.d_name).map {
          String(cString: UnsafeRawPointer($0).assumingMemoryBound(to: CChar.self))
        }
        if let name, name != ".", name != ".." { remove("\(path)/\(name)") }
      }
      closedir(folder)
    }
    File.remove(path)
  }
}
