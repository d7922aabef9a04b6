import AdafruitIO
import GarageRuntime
import SystemKit

/// One Adafruit IO account's allowance, which all of a user's processes share.
final class AllowanceStore {
  private let workspace: Workspace
  /// Whether this process may use the room that is kept for door commands.
  let isCommand: Bool
  /// The latest that we saw of each file. It stands in for one that cannot be used.
  private var remembered: [String: Allowance] = [:]

  init(in workspace: Workspace, isCommand: Bool) {
    self.workspace = workspace
    self.isCommand = isCommand
  }

  /// It does not wait for the disk, nor long for the lock, as a door command comes this way.
  func update<Value>(account: String, _ use: (inout Allowance) -> Value) -> Value {
    let path = "\(workspace.paths.shared)/adafruit/\(Path.digest(of: account.lowercased())).json"
    var allowance = remembered[path] ?? Allowance()
    let (files, boot) = (workspace.system.files, workspace.system.scheduler.bootID)
    var lock: Cancellable?
    do {
      lock = try files.lock(for: path, timeout: 0.5)
      if let saved = files.json(at: path, limit: 1 << 20) {
        allowance = Allowance(saved: saved, bootID: boot)
      }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
    defer { lock?.cancel() }
    let before = allowance
    let result = use(&allowance)
    remembered[path] = allowance
    guard lock != nil, allowance != before else { return result }
    do {
      try files.save(allowance.saved(bootID: boot), to: path)
    } catch {
      // What is left of the file would make us forget what we have just used.
      files.remove(path)
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
    return result
  }
}
