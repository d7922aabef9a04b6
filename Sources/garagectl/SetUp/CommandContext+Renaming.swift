import GarageHistory
import GarageHistoryStore
import GarageRuntime
import JSON

extension CommandContext {
  /// Tells the history which device is which after a change of one entry. Call it before the config
  /// is saved, since a watcher follows that at once.
  func noteRename(by change: (inout JSONDocument) throws -> Void) {
    guard let before = try? file.check(file.document()).config,
      let after = try? file.preview(change).config
    else { return }
    let workspace = workspace(for: before)
    let history = HistoryFile(workspace.paths.history, files: file.files, busyTimeout: 2)
    defer { history.takeNotices().forEach(workspace.diagnostics.warn) }
    for (old, new) in zip(before.devices, after.devices) where old.name != new.name {
      do { try history.note(HistoryDevice(old), becoming: HistoryDevice(new)) } catch {
        workspace.diagnostics.warn("the history so far stays under the old name: \(error)")
      }
    }
  }
}
