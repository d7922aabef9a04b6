import AdafruitIO
import JSON
import Platform
import TextKit

/// One Adafruit IO account's allowance, which all of a user's processes share.
final class AllowanceStore {
  private unowned let workspace: Workspace
  /// The latest that we saw of each file. It stands in for one that cannot be used.
  private var remembered: [String: Allowance] = [:]

  init(workspace: Workspace) { self.workspace = workspace }

  /// It does not wait for the disk, nor long for the lock, as a door command comes this way.
  func update<Value>(account: String, _ use: (inout Allowance) -> Value) -> Value {
    let path = "\(workspace.paths.shared)/adafruit/\(Paths.digest(of: account.lowercased())).json"
    var allowance = remembered[path] ?? Allowance()
    var lock: FileLock?
    do {
      lock = try FileLock(Paths.lock(for: path), timeout: 0.5)
      if let saved = try? JSONValue(parsing: File.read(path, limit: 1 << 20)) {
        allowance = Allowance(saved: saved, bootID: Clock.bootID)
      }
    } catch {
      workspace.warnOfStateFolder(error)
    }
    defer { lock?.release() }
    let before = allowance
    let result = use(&allowance)
    remembered[path] = allowance
    guard lock != nil, allowance != before else { return result }
    do {
      let text = allowance.saved(bootID: Clock.bootID).compact
      try File.replace(path, with: Array(text.utf8), durably: false)
    } catch {
      // What is left of the file would make us forget what we have just used.
      File.remove(path)
      workspace.warnOfStateFolder(error)
    }
    return result
  }
}
