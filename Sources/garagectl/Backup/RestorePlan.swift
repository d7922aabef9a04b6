import GarageCore
import GarageHistory
import GarageHistoryStore
import GarageRuntime
import JSON
import Platform
import SystemKit
import TextKit

/// Where each file of a backup goes. Making one writes nothing.
struct RestorePlan {
  private struct Item {
    let target: String
    let bytes: [UInt8]
    var permissions: UInt32 = 0o600
  }

  /// What is done, for the user.
  private(set) var report: [String] = []
  private let workspace: Workspace
  /// The config comes last, since a watcher acts on it at once.
  private var items: [Item] = []
  private let history: String?
  /// The config's one spelling, there and here.
  private let configPath: (old: String, new: String)

  init(_ archive: Archive, manifest: JSONValue, _ context: CommandContext) throws {
    let (file, home) = (context.file, ThisProcess.home)
    let oldHome = manifest["home"]?.string ?? home
    func isInOldHome(_ path: String) -> Bool { oldHome != home && Path.isInside(path, oldHome) }
    let names = Set(archive.names)
    var document = try JSONDocument(bytes: try archive.read(Archive.config))
    if let folder = document.root["state_dir"]?.string, isInOldHome(folder) {
      try document.set(.string("~" + folder.dropFirst(oldHome.count)), at: ["state_dir"])
    }
    for named in NamedFile.all(in: document.root).reversed() where names.contains(named.archived) {
      var target = file.folder.resolve(named.path)
      // Outside the config's folder nothing is written. This machine's own file there is used.
      if !Path.isInside(target, file.folder.path) {
        guard File.info(target) == nil || isInOldHome(target) else { continue }
        target = file.folder.resolve(named.archived)
        try named.move(to: named.archived, from: file.folder, in: &document)
        report.append("the config now has \(target.escaped) for \(named.path.escaped)")
      }
      let bytes = try archive.read(named.archived)
      items.append(
        Item(target: target, bytes: bytes, permissions: named.span == nil ? 0o600 : 0o700))
    }
    if names.contains(Archive.apps) {
      items.append(Item(target: file.apps.path, bytes: try archive.read(Archive.apps)))
    }
    workspace = context.workspace(for: try file.check(document).config)
    configPath = (manifest["config"]?.string ?? "", Path.canonical(file.path, file.files))
    history = names.contains(Archive.history) ? archive.path(of: Archive.history) : nil
    if let history {
      do { try HistoryFile.check(history) } catch {
        throw Failure(.usage, "its history cannot be used: \(error)")
      }
    }
    try addState(of: archive)
    items.append(Item(target: file.path, bytes: document.bytes))
    items.removeAll { (try? File.read($0.target, limit: $0.bytes.count)) == $0.bytes }
    report.append("restored \(file.path.escaped) and \(workspace.paths.shared.escaped)")
  }

  /// The files whose present contents would be lost.
  var replaced: [String] {
    let targets = items.map(\.target) + (history == nil ? [] : [workspace.paths.history])
    return targets.reversed().filter { File.info($0)?.size ?? 0 > 0 }
  }

  func carryOut() throws {
    let files = workspace.system.files
    var path = workspace.paths.shared
    do {
      let pause = try workspace.deposeWatchers()
      defer { pause.cancel() }
      if let history {
        path = workspace.paths.history
        var scope = workspace.historyScope
        scope.config = configPath.new
        try HistoryFile(path, files: files, busyTimeout: 5)
          .restore(from: history, old: configPath.old, as: scope)
      }
      for item in items {
        path = item.target
        let lock = try files.lock(for: Path.followingLinks(path), timeout: 5)
        defer { lock.cancel() }
        try File.replace(path, with: item.bytes, permissions: item.permissions)
      }
      workspace.claimStores()
    } catch {
      throw Failure(
        .usage, "cannot write \(path.escaped): \(error); mend that, and restore again with --force")
    }
  }

  private mutating func addState(of archive: Archive) throws {
    // What belongs to one config has a digest of its path in its name.
    let (old, new) = (Path.digest(of: configPath.old), Path.digest(of: configPath.new))
    var sources: [String: String] = [:]
    for name in archive.names where name != Archive.history {
      guard let rest = name.after(prefix: "state/") else { continue }
      let parts = rest.split(separator: "/").map { part in
        part.after(prefix: old).map { new + $0 } ?? String(part)
      }
      let target = ([workspace.paths.shared] + parts).joined(separator: "/")
      if sources[target] == nil || parts.joined(separator: "/") != rest { sources[target] = name }
    }
    for (target, name) in sources.sorted(by: { $0.key < $1.key }) {
      // What this machine knows of a door stays, or a press that is under way could be repeated.
      // So does what another config remembers.
      let isKept =
        Path.isInside(target, workspace.paths.doors)
        || (workspace.storeFolders.contains(Path.folder(of: target))
          && !Path.name(of: target).hasPrefix(new))
      guard !isKept || File.info(target) == nil else { continue }
      items.append(Item(target: target, bytes: try archive.read(name)))
    }
  }
}
