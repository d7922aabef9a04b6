import GarageConfig
import GarageCore
import JSON
import Platform
import TextKit

/// The config's place on disk.
package struct ConfigFile: Equatable, Sendable {
  package let path: String

  /// `chosen` is the value of `--config`.
  package init(chosen: String?) {
    let home = ThisProcess.home
    if let given = chosen ?? ThisProcess.variable("GARAGECTL_CONFIG") {
      path = Path.absolute(given, from: ThisProcess.workingFolder, home: home)
    } else {
      path = (Paths.xdgFolder("XDG_CONFIG_HOME") ?? "\(home)/.config/garagectl") + "/config.json"
    }
  }

  package var exists: Bool { File.info(path) != nil }

  /// The full form of a path that the config names.
  package func resolve(_ named: String) -> String {
    Path.absolute(named, from: Path.folder(of: path), home: ThisProcess.home)
  }

  /// Stands for this file in the names of others, however its path was written.
  var digest: String { Paths.digest(of: Path.canonical(path)) }

  /// `arguments` with a program that is given by its path in full form.
  func resolve(command arguments: [String]) -> [String] {
    arguments.prefix(1).map { $0.contains("/") ? resolve($0) : $0 } + arguments.dropFirst()
  }

  /// The config, and its warnings as lines for the user.
  package func load() throws(Failure) -> (config: Config, warnings: [String]) {
    try check(try document())
  }

  package func check(_ document: JSONDocument) throws(Failure) -> (
    config: Config, warnings: [String]
  ) {
    do {
      let config = try Config(document.root)
      return (config, config.warnings.map { $0.text(in: path, document) })
    } catch {
      throw Failure(.usage, error.text(in: path, document))
    }
  }

  package func document() throws(Failure) -> JSONDocument {
    let bytes: [UInt8]
    do {
      bytes = try File.read(path, limit: JSONDocument.maximumSize)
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
