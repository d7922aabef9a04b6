import Foundation
import Testing

/// Other people's programs, which `make test-all` installs from the lists in Tests/Outside.
enum Outside {
  static let folder = ProcessInfo.processInfo.environment["GARAGECTL_OUTSIDE"]

  /// The path of a program, `python` too, that Tests/Outside/`list`.txt has from PyPI or
  /// conda-forge. Debian's are on the `PATH`.
  static func program(_ name: String, from list: String) throws -> String {
    let paths = ["pypi", "conda"].map { "\(folder ?? "")/\(list)/\($0)/bin/\(name)" }
    guard let path = paths.first(where: FileManager.default.isExecutableFile) else {
      throw RigError("\(name) is not installed; run scripts/install-outside \(list)")
    }
    return path
  }
}

extension Trait where Self == ConditionTrait {
  /// Leaves a test to `make test-all`, since it needs more than Swift and Mosquitto.
  static var outside: Self { .enabled(if: Outside.folder != nil, "make test-all runs it") }
}

extension Outside {
  /// A file of a Debian package that Tests/Outside/`list`.txt has unpacked.
  static func file(_ path: String, from list: String) throws -> String {
    let file = "\(folder ?? "")/\(list)/deb/\(path)"
    guard FileManager.default.fileExists(atPath: file) else {
      throw RigError("\(path) is not unpacked; run scripts/install-outside \(list)")
    }
    return file
  }
}
