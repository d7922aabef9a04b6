import GarageCore
import GarageViews
import Platform
import TextKit

/// The rolling log, which all of a user's processes share.
package struct LogFile {
  /// Far more than the log can hold, so that only somebody else's file is over it.
  private static let sizeLimit = 16 << 20

  package let path: String
  private let onFailure: (SystemError) -> Void

  package init(path: String, onFailure: @escaping (SystemError) -> Void) {
    self.path = path
    self.onFailure = onFailure
  }

  package func read() throws(SystemError) -> String {
    do {
      return String(decoding: try File.read(path, limit: Self.sizeLimit), as: UTF8.self)
    } catch {
      if error.isMissingFile { return "" }
      throw error
    }
  }

  /// `isRoutine` marks what cron may repeat all night; see `RollingLog.adding`.
  package func add(_ entry: String, isRoutine: Bool = false) {
    do {
      let lock = try FileLock(Paths.lock(for: path), timeout: 1)
      defer { lock.release() }
      let formatter = TimeFormatter.current
      let old = try read()
      let stamp = formatter.timestamp(formatter.now).iso
      let new = RollingLog.adding(entry, stamp: stamp, isRoutine: isRoutine, to: old).utf8
      if new.starts(with: old.utf8) {
        try File.append(Array(new.dropFirst(old.utf8.count)), to: path)
      } else {
        try File.replace(path, with: Array(new))
      }
    } catch {
      onFailure(error)
    }
  }
}
