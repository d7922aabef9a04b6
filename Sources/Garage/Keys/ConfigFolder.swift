import SystemKit

/// The folder from which the config's relative paths start.
package struct ConfigFolder: Equatable, Sendable {
  package let path: String
  private let home: String

  package init(_ path: String, home: String) {
    self.path = path
    self.home = home
  }

  package func resolve(_ named: String) -> String { Path.absolute(named, from: path, home: home) }

  /// `arguments` with a program that is given by its path in full form.
  package func resolve(command arguments: [String]) -> [String] {
    arguments.prefix(1).map { $0.contains("/") ? resolve($0) : $0 } + arguments.dropFirst()
  }
}
