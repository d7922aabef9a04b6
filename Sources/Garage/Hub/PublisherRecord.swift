import JSON
import TextKit

/// Says which watcher publishes under a prefix, and what the next one has to withdraw.
package struct PublisherRecord: Equatable, Sendable {
  package let id: String
  package let machine: String
  /// Stands for the config, and outlasts its watchers.
  package let owner: String
  /// A digest of the config's path, by which it finds its `owner` again after a move.
  package let config: String
  /// The same for watchers that publish the same doors.
  package var doors: String
  var topics: [String] = []

  package init(id: String, machine: String, owner: String, config: String, doors: String) {
    self.id = id
    self.machine = machine
    self.owner = owner
    self.config = config
    self.doors = doors
  }

  package init?(_ payload: [UInt8]) {
    guard let json = try? JSONValue(parsing: payload), let id = json["id"]?.string else {
      return nil
    }
    self.init(
      id: id, machine: Self.shown(json["machine"]?.string ?? ""),
      owner: json["owner"]?.string ?? "", config: json["config"]?.string ?? "",
      doors: json["doors"]?.string ?? "")
    topics = json["topics"]?.array?.compactMap(\.string) ?? []
  }

  package func isFrom(_ host: String) -> Bool { machine == Self.shown(host) }

  private static func shown(_ host: String) -> String { host.clipped(to: 64).escaped }

  var text: String {
    let json: JSONValue = [
      "id": .string(id), "machine": .string(machine), "owner": .string(owner),
      "config": .string(config), "doors": .string(doors),
      "topics": .array(topics.map(JSONValue.string)),
    ]
    return json.compact
  }
}
