import CommandKit
import GarageCore
import GarageHistoryStore
import GarageRuntime
import JSON
import Platform
import SystemKit
import TextKit

enum Backup: Verb {
  private static let force = Option("force", help: "Replace a file that is no backup").risky()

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
        return try archive.pack([
          "version": JSONValue(Archive.version), "release": .string(CommandTable.version),
          "time": .string(Timestamp(Clock.wall).iso), "home": .string(ThisProcess.home),
          "config": .string(workspace.historyScope.config),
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

  private static func addConfig(of workspace: Workspace, to archive: Archive) throws {
    let (file, document) = (workspace.file, try workspace.file.document())
    _ = try file.check(document)
    try archive.add(Archive.config, document.bytes)
    try add(file.apps.path, as: Archive.apps, to: archive)
    for named in NamedFile.all(in: document.root) {
      let path = file.folder.resolve(named.path)
      // A program outside the user's folders is the system's.
      let isOwn = [file.folder.path, ThisProcess.home].contains { Path.isInside(path, $0) }
      guard isOwn || named.arguments == nil else { continue }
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
