import GarageHistory
import JSON
import SystemKit
import TextKit

/// Lets the stores that are named by `ConfigFile.digest` follow a config that has moved. A note of
/// the same name in `.owners` says whose they are.
extension Workspace {
  package var storeFolders: [String] { ["alerts", "hubs"].map { "\(paths.shared)/\($0)" } }

  /// Takes over the stores of a config that has gone, if this one has none. Returns the name that its
  /// stores have. While the old config's watcher runs, only another watcher takes them from it.
  func findStores(asWatcher: Bool) -> String {
    let (files, own, path) = (system.files, file.digest, system.files.canonical(file.path))
    guard files.info(path)?.kind == .regular else { return own }
    let ours: JSONValue = [
      "path": .string(path), "broker": .string(Path.digest(of: config.name(of: .broker))),
      "sources": .array(
        config.devices.filter { $0.scene == nil }.map { .string(HistoryDevice($0).source) }),
    ]
    let hasStores = !stores(of: own).isEmpty
    let old = hasStores ? nil : leaver(like: ours)
    if let old, !asWatcher, hasWatcher(named: old) { return old }
    let mayStore = hasStores || asWatcher || !(config.alerts.isEmpty && config.rules.isEmpty)
    guard old != nil || (mayStore && note(of: own) != ours) else { return own }
    do throws(SystemError) {
      let lock = try files.lock(for: notePath("all"), timeout: 2)
      defer { lock.cancel() }
      // The note moves first, so that only one config gets them, and a kill leaves a trail.
      if stores(of: own).isEmpty, let old = leaver(like: ours) {
        try files.move(notePath(old), to: notePath(own))
      }
      if let former = note(of: own)?["path"]?.string, former != path {
        try takeStores(of: Path.digest(of: former), as: own)
      }
      try files.save(ours, to: notePath(own))
    } catch {
      // Whoever writes a store tells of a folder that takes none.
      if old != nil { diagnostics.warn(of: error, in: paths) }
    }
    return own
  }

  private func notePath(_ name: String) -> String { "\(paths.shared)/.owners/\(name)" }

  private func note(of name: String) -> JSONValue? {
    system.files.json(at: notePath(name), limit: 16 << 20)
  }

  /// Each as its folder, and the rest of its name.
  private func stores(of name: String) -> [(folder: String, ending: String)] {
    storeFolders.flatMap { folder in
      system.files.names(in: folder).compactMap { $0.after(prefix: name) }
        .map { (folder, String($0)) }
    }
  }

  /// A config with a device of ours on our broker, whose file is gone or is ours by another name.
  private func leaver(like ours: JSONValue) -> String? {
    let files = system.files
    let sources = Set(ours["sources"]?.array?.compactMap(\.string) ?? [])
    return files.names(in: "\(paths.shared)/.owners").sorted().first { name in
      guard !name.hasPrefix("."), let note = note(of: name), let path = note["path"]?.string,
        path != ours["path"]?.string, note["broker"] == ours["broker"],
        files.info(path) == nil || files.info(path) == files.info(file.path),
        note["sources"]?.array?.contains(where: { sources.contains($0.string ?? "") }) == true
      else { return false }
      return !stores(of: name).isEmpty
    }
  }

  private func hasWatcher(named name: String) -> Bool {
    (try? system.network.connect(toSocket: watcherSocket(named: name)))?.close() != nil
  }

  /// A watcher that still runs under the old name keeps a copy, so that its snoozes hold.
  private func takeStores(of old: String, as own: String) throws(SystemError) {
    let (files, isInUse) = (system.files, hasWatcher(named: old))
    for (folder, ending) in stores(of: old) {
      let (source, target) = ("\(folder)/\(old)\(ending)", "\(folder)/\(own)\(ending)")
      let lock = try files.lock(for: source, timeout: 2)
      defer { lock.cancel() }
      guard files.info(target) == nil else { continue }
      if isInUse {
        try files.replace(target, with: try files.read(source, limit: 256 << 20), durably: true)
      } else {
        try files.move(source, to: target)
      }
    }
  }
}
