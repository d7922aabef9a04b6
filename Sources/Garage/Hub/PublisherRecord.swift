import JSON
import TextKit

/// Says which watcher publishes under a prefix, and what the next one has to withdraw.
package struct PublisherRecord: Equatable, Sendable {
  package let id: String
  package let machine: String
  var topics: [String] = []

  package init(id: String, machine: String) {
    self.id = id
    self.machine = machine
  }

  package init?(_ payload: [UInt8]) {
    guard let json = try? JSONValue(parsing: payload), let id = json["id"]?.string else {
      return nil
    }
    self.init(id: id, machine: (json["machine"]?.string ?? "").clipped(to: 64).escaped)
    topics = json["topics"]?.array?.compactMap(\.string) ?? []
  }

  var text: String {
    let json: JSONValue = [
      "id": .string(id), "machine": .string(machine),
      "topics": .array(topics.map(JSONValue.string)),
    ]
    return json.compact
  }
}
