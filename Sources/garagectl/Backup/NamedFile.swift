import GarageConfig
import GarageKeys
import JSON
import SystemKit

/// A file that the config names, such as a certificate or a hook's script.
struct NamedFile {
  /// Its key.
  let place: [JSONStep]
  /// As the config has it.
  let path: String
  /// Nil for what is no program.
  let arguments: [String]?

  static func all(in config: JSONValue) -> [NamedFile] {
    let root = Entry(path: [], members: config.members ?? [])
    return ConfigSection.all.flatMap { section in
      root.entries(section.name).flatMap { all(in: $0, section.keys) }
    }
  }

  private static func all(in entry: Entry, _ keys: [ConfigKey]) -> [NamedFile] {
    keys.flatMap { key -> [NamedFile] in
      let place = entry.path + [.key(key.name)]
      switch key.shape {
      case .object(let inner): return entry.entries(key.name).flatMap { all(in: $0, inner) }
      case .file:
        return entry.text(key.name).map { [NamedFile(place: place, path: $0, arguments: nil)] }
          ?? []
      case .arguments:
        guard let words = entry.arguments(key.name), let program = words.first,
          program.contains("/")
        else { return [] }
        return [NamedFile(place: place, path: program, arguments: Array(words.dropFirst()))]
      default: return []
      }
    }
  }

  /// Its name in a backup: `files/broker-ca_file-ca.pem`.
  var archived: String {
    let steps = place.map { step in
      switch step {
      case .key(let key): key
      case .index(let index): String(index)
      }
    }
    return "files/" + (steps + [Path.name(of: path)]).joined(separator: "-")
  }

  /// The key's value for the same file at another path.
  func value(at path: String) -> JSONValue {
    arguments.map { .array(([path] + $0).map(JSONValue.string)) } ?? .string(path)
  }
}

extension Path {
  static func isInside(_ path: String, _ folder: String) -> Bool {
    path.hasPrefix(folder + "/")
      && !path.dropFirst(folder.count).split(separator: "/").contains("..")
  }
}
