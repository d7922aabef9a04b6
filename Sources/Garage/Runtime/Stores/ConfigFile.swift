import GarageConfig
import GarageCore
import GarageKeys
import GarageLinks
import JSON
import SystemKit
import TextKit

/// The config's place on disk.
package struct ConfigFile {
  package let path: String
  package let folder: ConfigFolder
  package let files: any FileSystem

  /// `chosen` is the value of `--config`, and `workingFolder` is where a relative one starts.
  package init(chosen: String?, workingFolder: @autoclosure () -> String, on system: System) {
    let (processes, home) = (system.processes, system.processes.home)
    if let given = chosen ?? processes.variable("GARAGECTL_CONFIG") {
      path = Path.absolute(given, from: workingFolder(), home: home)
    } else {
      let folder = Paths.xdgFolder("XDG_CONFIG_HOME", processes) ?? "\(home)/.config/garagectl"
      path = folder + "/config.json"
    }
    folder = ConfigFolder(Path.folder(of: path), home: home)
    files = system.files
  }

  package var exists: Bool { files.info(path) != nil }
  package var apps: AppsFile { AppsFile(in: folder, files: files) }

  /// Stands for this file in the names of others, however its path was written.
  var digest: String { Path.digest(of: files.canonical(path)) }

  /// The config, and its warnings as lines for the user. Its secrets are hidden from other users.
  package func load() throws(Failure) -> (config: Config, warnings: [String]) {
    let document = try document()
    let warning = isOpen(path) && document.hasSecret ? makePrivate() : nil
    var (config, warnings) = try check(document)
    warnings += [warning].compactMap { $0 }
    if case .file(let named) = config.account.password, isOpen(folder.resolve(named)) {
      // It may be the system's, as a container's secrets are. `doctor` then names it.
      _ = try? files.makePrivate(folder.resolve(named))
    }
    return (config, warnings)
  }

  private func isOpen(_ path: String) -> Bool { (files.info(path)?.permissions ?? 0) & 0o077 != 0 }

  /// Returns what the user should hear of it.
  private func makePrivate() -> String? {
    let cause = "\(path.escaped) holds a secret, and other users could read it"
    do {
      return try files.makePrivate(path) ? "\(cause); now they cannot" : nil
    } catch {
      return "\(cause); its owner must run `chmod 600` on it (\(error))"
    }
  }

  package func check(_ document: JSONDocument) throws(Failure) -> (
    config: Config, warnings: [String]
  ) {
    do {
      let config = try Config(document.root)
      let strayBytes = document.warnings.map { "\(path.escaped), \($0)" }
      let isCut = config.warnings.count >= ConfigProblem.mostWarnings
      let rest = isCut ? ["\(path.escaped) may have more faults; mend these to see them"] : []
      return (config, config.warnings.map { $0.text(in: path, document) } + strayBytes + rest)
    } catch {
      throw Failure(.usage, error.text(in: path, document))
    }
  }

  package func document() throws(Failure) -> JSONDocument {
    let bytes: [UInt8]
    do {
      bytes = try files.read(path, limit: JSONDocument.maximumSize)
    } catch {
      throw Failure(.usage, reason(for: error))
    }
    do {
      return try JSONDocument(bytes: bytes)
    } catch {
      throw Failure(.usage, "\(path.escaped), \(error)")
    }
  }

  private func reason(for error: SystemError) -> String {
    if error.isMissingFile {
      return "there is no config at \(path.escaped); make one with `garagectl init`,"
        + " or try `garagectl demo`"
    }
    return "cannot read the config \(path.escaped): \(error)"
  }
}
