import GarageCore
import JSON

extension Outbox {
  /// After a restart, all is due at once.
  package init(json: JSONValue?, lost: JSONValue? = nil, coder: InstantCoder) {
    self.init()
    for entry in json?.array ?? [] {
      guard let id = entry["id"]?.string, let notifier = entry["notifier"]?.string,
        let notice = entry["notice"].flatMap({ Notice(json: $0, coder: coder) })
      else { continue }
      var delivery = PendingDelivery(id: id, notifier: notifier, notice: notice)
      delivery.failure = entry["failure"]?.string
      if entry["started"]?.bool == true { interrupted.append(delivery) } else { append(delivery) }
    }
    losses = (lost?.array ?? []).compactMap { entry in
      guard let notifier = entry["notifier"]?.string, let message = entry["message"]?.string,
        let time = coder.decode(entry["time"])
      else { return nil }
      return Undelivered(
        notifier: notifier, message: message, reason: entry["reason"]?.string, time: time,
        isLost: true, isFault: entry["fault"]?.bool == true)
    }
  }

  /// Should we die, a delivery that is under way goes out again only if `mayRepeat` its recipient.
  package func json(coder: InstantCoder, mayRepeat: (String) -> Bool) -> JSONValue {
    .array(
      pending.filter { $0.stage != .overtaken }.map { delivery -> JSONValue in
        [
          "id": .string(delivery.id), "notifier": .string(delivery.notifier),
          "notice": delivery.notice.json(coder: coder), "failure": JSONValue(delivery.failure),
          "started": .bool(delivery.stage == .underWay && !mayRepeat(delivery.notifier)),
        ]
      })
  }

  package func lostJSON(coder: InstantCoder) -> JSONValue {
    .array(
      losses.map { loss -> JSONValue in
        [
          "notifier": .string(loss.notifier), "message": .string(loss.message),
          "reason": JSONValue(loss.reason), "time": coder.encode(loss.time),
          "fault": .bool(loss.isFault),
        ]
      })
  }
}
