import JSON
import TextKit

/// An error or a warning about one place in the config.
package struct ConfigProblem: Error, Equatable, Sendable {
  package static let mostWarnings: Int = 20

  package var path: [JSONStep]
  /// The cause and the fix, in words that follow the key.
  package var message: String

  package init(_ path: [JSONStep], _ message: String) {
    self.path = path
    self.message = message
  }

  /// `doors[0].state_topic has the wildcard #; …`
  package var text: String {
    let place = path.reduce("") { place, step in
      switch step {
      case .index(let index): "\(place)[\(index)]"
      case .key(let key): place + (place.isEmpty ? "" : ".") + key.clipped(to: 60).escaped
      }
    }
    return "\(place.isEmpty ? "the config" : place) \(message)"
  }

  /// The text after the file's name and the line.
  package func text(in file: String, _ document: JSONDocument) -> String {
    let line = document.line(of: path).map { ", line \($0)" } ?? ""
    return "\(file.escaped)\(line): \(text)"
  }
}
