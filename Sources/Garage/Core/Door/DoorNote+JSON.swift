import JSON
import TextKit

extension DoorNote {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let failures = json["failed_closes"]?.array, let press = json["last"] else { return nil }
    last = Press(json: press, coder: coder)
    guard last != nil || press == .null else { return nil }
    changed = coder.decode(json["changed"])
    sightings = Sightings(json: json["leases"], coder: coder)
    confirmedID = json["confirmed"]?.string
    warnings = (json["warnings"]?.array ?? []).compactMap { entry in
      guard let id = entry["id"]?.string, let time = coder.decode(entry["time"]),
        let length = entry["length"]?.double
      else { return nil }
      return Warning(id: id, time: time, length: length)
    }
    failedCloses = failures.compactMap { failure in
      coder.decode(failure["time"]).map { FailedClose(id: failure["id"]?.string ?? "", time: $0) }
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "version": 1, "last": last?.json(coder: coder) ?? .null, "changed": coder.encode(changed),
      "confirmed": JSONValue(confirmedID), "leases": sightings.json(coder: coder),
      "warnings": .array(
        warnings.map {
          ["id": .string($0.id), "time": coder.encode($0.time), "length": JSONValue($0.length)]
        }),
      "failed_closes": .array(
        failedCloses.map { ["id": .string($0.id), "time": coder.encode($0.time)] }),
    ]
  }
}

extension Press {
  fileprivate init?(json: JSONValue, coder: InstantCoder) {
    guard let id = json["id"]?.string, let verb = json["verb"]?.string.flatMap(DoorVerb.init),
      let time = coder.decode(json["time"]), let travelTime = json["travel_time"]?.double,
      let origin = json["from"]?.string.flatMap(DoorState.init)
    else { return nil }
    // With a clock that is behind it may be long over, so no command can share its outcome.
    let kind = coder.isAhead(time) ? .trigger : verb
    self.init(id: id, verb: kind, time: time, travelTime: travelTime, origin: origin)
    originAge = json["from_age"]?.double
    originPosition = json["from_position"]?.double
    position = json["position"]?.double
    hasLeft = json["left"]?.bool ?? false
    wasMoving = json["moved"]?.bool ?? false
    reached = coder.decode(json["reached"])
    isAtRest = json["at_rest"]?.bool ?? false
    isConfirmed = json["confirmed"]?.bool ?? false
    failure = json["mishap"]?.string.flatMap(DoorFailure.init)
    if let machine = json["machine"]?.string,
      let topic = json["lease"]?.string.flatMap(LeaseTopic.init)
    {
      sender = Sender(
        machine: machine, topic: topic, isOnlyEvidence: json["only_leased"]?.bool ?? false)
    }
  }

  fileprivate func json(coder: InstantCoder) -> JSONValue {
    [
      "id": .string(id), "verb": .string(verb.rawValue), "time": coder.encode(time),
      "travel_time": JSONValue(travelTime), "from": .string(origin.rawValue),
      "left": .bool(hasLeft), "moved": .bool(wasMoving), "reached": coder.encode(reached),
      "at_rest": .bool(isAtRest), "confirmed": .bool(isConfirmed),
      "mishap": JSONValue(failure?.rawValue), "from_position": JSONValue(originPosition),
      "from_age": JSONValue(originAge), "position": JSONValue(position),
      "machine": JSONValue(sender?.machine), "lease": JSONValue(sender?.topic.name),
      "only_leased": .bool(sender?.isOnlyEvidence ?? false),
    ]
  }
}
