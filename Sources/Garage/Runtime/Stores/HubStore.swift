import JSON
import SystemKit

/// What this config's watchers have left on each broker for a hub, so that it can be withdrawn.
package struct HubStore {
  let file: StoredFile
  let broker: String

  private var stored: JSONValue? { try? file.read() }

  /// That of the last watcher which published.
  package var id: String? { stored?["id"]?.string }
  package var topics: [String] { stored?["topics"]?[broker]?.array?.compactMap(\.string) ?? [] }

  func update(id: String? = nil, _ change: ([String]) -> [String]) throws(SystemError) {
    let (old, id) = (topics, id ?? self.id)
    let new = change(old)
    guard new != old || id != self.id else { return }
    try file.update(durably: true) { json in
      var all = json["topics"] ?? [:]
      all[broker] = new.isEmpty ? nil : .array(new.map(JSONValue.string))
      (json["id"], json["topics"]) = (JSONValue(id), all)
    }
  }
}

extension Workspace {
  package var published: HubStore {
    let path = "\(paths.shared)/hubs/\(storeName).json"
    return HubStore(
      file: StoredFile(
        path: path, content: "topics", files: system.files, diagnostics: diagnostics),
      broker: config.name(of: .broker))
  }
}
