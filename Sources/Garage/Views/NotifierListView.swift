import GarageAlerts
import GarageCore
import GarageNotifiers
import JSON
import TextKit

/// What `notifier list` prints. It holds no secret.
package struct NotifierListView {
  private let items: [(notifier: Notifier, waiting: Int)]

  package init(_ notifiers: [Notifier], outbox: Outbox) {
    items = notifiers.map { notifier in
      (notifier, outbox.pending.count { Recipient(id: $0.notifier).name == notifier.name })
    }
  }

  package var rows: [[String]] {
    [["NAME", "TYPE", "TO", "WAITING"]]
      + items.map { [$0.name, $0.type, $0.kind.destination.escaped, "\($1)"] }
  }

  package var json: JSONValue {
    let notifiers = items.map { notifier, waiting -> JSONValue in
      [
        "name": .string(notifier.name), "type": .string(notifier.type),
        "to": .string(notifier.kind.destination), "waiting": JSONValue(waiting),
      ]
    }
    return ["notifiers": .array(notifiers)]
  }
}
