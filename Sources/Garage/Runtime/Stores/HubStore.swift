import GarageCore
import GarageHub
import JSON
import SystemKit
import TextKit

/// What this config's watchers have left on each broker for a hub, so that it can be withdrawn.
package struct HubStore {
  let file: StoredFile
  let broker: String
  let configPath: String

  fileprivate var stored: JSONValue? { try? file.read() }

  /// That of the last watcher which published.
  package var id: String? { stored?["id"]?.string }
  /// The same for all of this config's watchers.
  var owner: String? { stored?["owner"]?.string }
  package var topics: [String] { stored?["topics"]?[broker]?.array?.compactMap(\.string) ?? [] }

  func update(_ record: PublisherRecord?, _ change: ([String]) -> [String]) throws(SystemError) {
    let old = topics
    let new = change(old)
    guard new != old || record?.id ?? id != id else { return }
    try file.update(durably: true) { json in
      var all = json["topics"] ?? [:]
      all[broker] = new.isEmpty ? nil : .array(new.map(JSONValue.string))
      json["topics"] = all
      guard let record else { return }
      (json["id"], json["owner"]) = (.string(record.id), .string(record.owner))
      json["config"] = .string(configPath)
    }
  }

  /// Lets a watcher have this prefix whatever doors were there, unless their watcher answers.
  package func wish(toTakeOver prefix: String?) throws(SystemError) {
    guard prefix != stored?["takes"]?.string else { return }
    try file.update(durably: true) { json in
      (json["takes"], json["topics"]) = (prefix.map(JSONValue.string), json["topics"] ?? [:])
    }
  }
}

extension Workspace {
  package var published: HubStore { hubStore(storeName) }

  /// A digest of the published doors' names and relays.
  var publishedDoors: String {
    let names = Set(config.hub?.doors ?? [])
    let doors = config.doors.filter { names.contains($0.name) }.map { door in
      let parts = [door.name, DoorID(of: door, broker: "").relay]
      return JSONValue.array((parts + door.movingPayloads.map(\.text).sorted()).map { .string($0) })
    }
    return Path.digest(of: doors.map(\.compact).sorted().joined())
  }

  /// Why this config may not publish in place of `other`. The hub's buttons would move other doors.
  package func refusal(toFollow other: PublisherRecord) -> String? {
    guard let prefix = config.hub?.prefix, ![publishedDoors, ""].contains(other.doors),
      published.stored?["takes"]?.string != prefix, !isOwn(other)
    else { return nil }
    return "\(prefix.escaped) has other doors, from a watcher on \(other.machine), so none is"
      + " published from here. Choose another with `garagectl publish --prefix`, or run"
      + " `garagectl publish --off` there while it watches. If it is gone for good, run"
      + " `garagectl publish --take-over` here"
  }

  /// Whether this config wrote the record, perhaps at another path or after its backup was made.
  private func isOwn(_ record: PublisherRecord) -> Bool {
    if record.id == published.id { return true }
    guard record.isFrom(system.processes.hostName) else { return false }
    if record.owner == published.owner { return true }
    let former = hubStore(String(record.config.prefix(64).prefix(while: \.isHexDigit)))
    guard former.owner == record.owner, let path = former.stored?["config"]?.string else {
      return false
    }
    return system.files.info(path) == nil || system.files.canonical(path) == published.configPath
  }

  private func hubStore(_ digest: String) -> HubStore {
    let path = "\(paths.shared)/hubs/\(digest).json"
    return HubStore(
      file: StoredFile(
        path: path, content: "topics", files: system.files, diagnostics: diagnostics),
      broker: config.name(of: .broker), configPath: system.files.canonical(file.path))
  }
}
