import GarageConfig
import GarageKeys
import JSON
import Platform
import SystemKit

/// A file that the config names, such as a certificate or a hook's script.
struct NamedFile {
  /// Its key.
  let place: [JSONStep]
  /// As the config has it.
  let path: String
  /// Where in a command it stands. Nil for a key that is only a path.
  let span: (word: Int, start: Int)?

  var isArgument: Bool { span?.word ?? 0 > 0 }

  static func all(in config: JSONValue) -> [NamedFile] {
    let root = Entry(config)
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
        return entry.text(key.name).map { [NamedFile(place: place, path: $0, span: nil)] }
          ?? []
      case .arguments:
        return (entry.arguments(key.name) ?? []).enumerated().flatMap { index, word in
          (index > 0 ? paths(in: word) : word.contains("/") ? [word[...]] : []).map { part in
            let start = word[..<part.startIndex].count
            return NamedFile(place: place, path: String(part), span: (index, start))
          }
        }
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
    let position = span.flatMap { isArgument ? ["\($0.word).\($0.start)"] : nil } ?? []
    return "files/" + (steps + position + [Path.name(of: path)]).joined(separator: "-")
  }

  /// Has the config name the same file at `new`, which is relative to its folder. Move the later
  /// files of a command first.
  func move(to new: String, from folder: ConfigFolder, in document: inout JSONDocument) throws {
    guard let span else { return try document.set(.string(new), at: place) }
    let value = place.reduce(document.root as JSONValue?) { value, step in
      switch step {
      case .key(let key): value?[key]
      case .index(let index): value?[index]
      }
    }
    guard var words = value?.arguments else { return }
    let word = words[span.word]
    // Only a program is looked for in the config's folder.
    let path = isArgument ? folder.resolve(new) : new
    words[span.word] =
      String(word.prefix(span.start)) + path + String(word.dropFirst(span.start + self.path.count))
    try document.set(.array(words.map(JSONValue.string)), at: place)
  }

  /// What may be a path in an argument: all of it, or a part as in `--key=PATH` or a shell's line.
  private static func paths(in word: String) -> [Substring] {
    let parts = word.split { $0.isWhitespace || "='\";|&<>()@".contains($0) }
    return ((parts == [word[...]] ? [] : [word[...]]) + parts)
      .filter { $0.hasPrefix("/") || $0.hasPrefix("~/") }
  }
}

extension Path {
  /// As it will be once the file is there.
  static func canonical(_ path: String, _ files: any FileSystem) -> String {
    let target = followingLinks(path)
    guard files.info(target) == nil, target != "/" else { return files.canonical(target) }
    let folder = canonical(Path.folder(of: target), files)
    return (folder == "/" ? "" : folder) + "/" + name(of: target)
  }

  static func isInside(_ path: String, _ folder: String) -> Bool {
    path.hasPrefix(folder + "/")
      && !path.dropFirst(folder.count).split(separator: "/").contains("..")
  }
}
