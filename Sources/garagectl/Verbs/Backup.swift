import CommandKit
import GarageCore
import GarageHistoryStore
import GarageRuntime
import JSON
import Platform
import SystemKit
import TextKit

enum Backup: Verb {
  private static let force = Option(
    "force", help: "Replace a file that is no backup, or has a history that is lost"
  ).risky()

  static let command = Command(
    "backup", summary: "Save the config, the history and all other state in one file",
    discussion: """
      FILE is a tar file that only you can read, since it holds your passwords. It also has the \
      certificates and scripts that the config names. A watcher may go on running. An earlier \
      backup is replaced once the new one is whole.
      """,
    operands: [Operand("FILE", help: "The file to write", completion: .files)], options: [force],
    examples: [Example("garagectl backup garage.tar", "Save everything")])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let target = try context.fileOperand()
    do {
      guard try !isInUse(target, by: workspace) else {
        throw Failure(.usage, "garagectl needs that file; choose another name")
      }
      if let info = File.info(target) {
        guard info.kind == .regular else { throw Failure(.usage, "it is not a plain file") }
        guard info.size == 0 || Archive.isBackup(target) || context.has(force) else {
          throw Failure(.usage, "it is no backup; choose another name, or use --force")
        }
      }
      context.loop.wait { done in workspace.flushWatcher { done(()) } }
      let bytes = try Archive.with(on: context.loop) { archive in
        try addConfig(of: workspace, to: archive)
        try addState(of: workspace, to: archive)
        let copy = archive.path(of: Archive.history)
        let history = File.info(copy) == nil ? nil : try HistoryFile.extent(of: copy)
        let horizon = Clock.wall - (workspace.config.history.keep ?? .infinity)
        if !context.has(force), history?.wasCleared != true, Archive.isBackup(target),
          let last = archive.manifest(of: target)?["last_record"]?.double, last > horizon,
          history?.time?.lowerBound ?? .infinity > last + 0.001
        {
          throw Failure(
            .usage,
            "it has a history that is lost here; restore it, choose another name, or use --force")
        }
        return try archive.pack([
          "version": JSONValue(Archive.version), "release": .string(CommandTable.version),
          "time": .string(Timestamp(Clock.wall).iso), "home": .string(ThisProcess.home),
          "config": .string(workspace.historyScope.config),
          "last_record": history?.time.map { JSONValue($0.upperBound) } ?? .null,
        ])
      }
      try File.replace(target, with: bytes)
    } catch {
      throw Failure(.usage, "cannot back up to \(target.escaped): \(reason(for: error))")
    }
    context.say("saved \(target.escaped)")
    return .done
  }

  static func reason(for error: any Error) -> String { (error as? Failure)?.message ?? "\(error)" }

  /// Whether it is the config, a file that the config names, or state.
  private static func isInUse(_ target: String, by workspace: Workspace) throws -> Bool {
    let (file, paths) = (workspace.file, workspace.paths)
    let real = { Path.canonical($0, file.files) }
    let (target, history) = (real(target), real(paths.history))
    if [file.path, file.apps.path, paths.log, paths.readings].map(real).contains(target)
      || HistoryFile(history, files: file.files, busyTimeout: 0).covers(target)
    {
      return true
    }
    guard File.info(target) != nil, !Archive.isBackup(target) else { return false }
    let named = NamedFile.all(in: try file.document().root).map { file.folder.resolve($0.path) }
    return Path.isInside(target, real(paths.shared)) || named.map(real).contains(target)
  }

  private static func addConfig(of workspace: Workspace, to archive: Archive) throws {
    let (file, document) = (workspace.file, try workspace.file.document())
    _ = try file.check(document)
    try archive.add(Archive.config, document.bytes)
    try add(file.apps.path, as: Archive.apps, to: archive)
    for named in NamedFile.all(in: document.root) {
      let path = file.folder.resolve(named.path)
      // A program outside the user's folders is the system's.
      let isOwn = [file.folder.path, ThisProcess.home].contains { Path.isInside(path, $0) }
      guard isOwn || named.span == nil else { continue }
      // An argument may as well name a folder, or a file that its program makes.
      if named.isArgument, File.info(path)?.kind != .regular || Archive.isBackup(path) { continue }
      if named.isArgument, File.info(path)?.size ?? 0 > 16 << 20 {
        workspace.diagnostics.warn("\(path.escaped) is over 16 MiB, and is left out")
        continue
      }
      guard File.info(path)?.kind == .regular else {
        workspace.diagnostics.warn("the config names \(path.escaped), but there is no such file")
        continue
      }
      try add(path, as: named.archived, to: archive)
    }
  }

  /// Each store replaces its file in one step, so a plain copy of that is whole.
  private static func addState(of workspace: Workspace, to archive: Archive) throws {
    let scope = workspace.historyScope
    let history = HistoryFile(scope.file, files: workspace.system.files, busyTimeout: 2)
    defer { history.takeNotices().forEach(workspace.diagnostics.warn) }
    if history.hasRecords(for: scope) {
      try archive.add(Archive.history, [])
      do { try history.save(copy: archive.path(of: Archive.history), for: scope) } catch {
        throw Failure(.usage, "cannot copy \(history.path.escaped): \(error)")
      }
    }
    for name in Archive.files(under: workspace.paths.shared) {
      let path = "\(workspace.paths.shared)/\(name)"
      guard !history.covers(path), !Archive.isBackup(path) else { continue }
      try add(path, as: "state/\(name)", to: archive)
    }
  }

  private static func add(_ path: String, as name: String, to archive: Archive) throws(Failure) {
    do throws(SystemError) {
      try archive.add(name, try File.read(path, limit: Archive.largest))
    } catch {
      if !error.isMissingFile { throw Failure(.usage, "cannot copy \(path.escaped): \(error)") }
    }
  }
}

extension CommandContext {
  /// The full path of the one operand.
  func fileOperand() throws(Failure) -> String {
    guard !["", "-"].contains(operands[0]) else { throw Failure(.usage, "give a file's name") }
    return Path.absolute(operands[0], from: ThisProcess.workingFolder, home: ThisProcess.home)
  }
}
