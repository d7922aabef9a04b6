import JSON
import TextKit

extension DoorLedger {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let failures = json["failed_closes"]?.array, let press = json["last"] else { return nil }
    last = Press(json: press, coder: coder)
    guard last != nil || press == .null else { return nil }
    if let since = coder.decodeLatest(json["since"]), let poses = json["poses"]?.array {
      let poses = Set(poses.compactMap { $0.string.flatMap(DoorPose.init) })
      belief = DoorBelief(poses, since: since, for: json["for"]?.double ?? 0)
    }
    learnedSensing = json["sensing"]?.string.flatMap(Sensing.init)
    lastClosed = coder.decode(json["closed"])
    changed = coder.decode(json["changed"])
    sightings = Sightings(json: json["leases"], coder: coder)
    holds = Holds(json: json["holds"], coder: coder)
    confirmedID = json["confirmed"]?.string
    warnings = (json["warnings"]?.array ?? []).compactMap { entry in
      guard let id = entry["id"]?.string, let time = coder.decode(entry["time"]),
        let length = entry["length"]?.double
      else { return nil }
      return Warning(id: id, time: time, length: length, isOfRule: entry["rule"] == true)
    }
    failedCloses = failures.compactMap { failure in
      coder.decode(failure["time"]).map { FailedClose(id: failure["id"]?.string ?? "", time: $0) }
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "poses": .array(belief.poses.map(\.rawValue).sorted().map(JSONValue.string)),
      "since": coder.encode(belief.poses.isEmpty ? nil : belief.since),
      "for": JSONValue(belief.duration), "sensing": JSONValue(learnedSensing?.rawValue),
      "last": last?.json(coder: coder) ?? .null, "changed": coder.encode(changed),
      "closed": coder.encode(lastClosed), "holds": holds.json(coder: coder),
      "confirmed": JSONValue(confirmedID), "leases": sightings.json(coder: coder),
      "warnings": .array(
        warnings.map {
          [
            "id": .string($0.id), "time": coder.encode($0.time), "length": JSONValue($0.length),
            "rule": .bool($0.isOfRule),
          ]
        }),
      "failed_closes": .array(
        failedCloses.map { ["id": .string($0.id), "time": coder.encode($0.time)] }),
    ]
  }

  /// Migrates a note of format 1, which has no belief, and keeps a press's progress in flags and
  /// its author in its id.
  package init?(note: JSONValue, of door: Door, coder: InstantCoder) {
    var json = note
    if var press = note["last"], let id = press["id"]?.string {
      let isConfirmed = press["confirmed"] == true
      press["verdict"] = isConfirmed ? "confirmed" : press["mishap"]
      let hasVerdict = press["verdict"]?.string != nil
      press["progress"] =
        press["at_rest"] == true
        ? "settled" : hasVerdict ? "judged" : press["left"] == true ? "left" : "sent"
      press["stranger"] = .bool(["seen-", "moved-"].contains(where: id.hasPrefix))
      json["last"] = press
    }
    self.init(json: json, coder: coder)
    guard let press = last, !press.isSettled else { return }
    let origin = door.sensing.poses(reading: press.origin.state)
    if press.origin.state.isKnown {
      belief.learn(.report(origin), travelTime: press.travelTime, at: press.time)
    }
    begin(press, door.order(for: press.verb))
    if press.verdict == .confirmed { failedCloses.removeAll { $0.id == press.id } }
  }
}

extension Press {
  fileprivate init?(json: JSONValue, coder: InstantCoder) {
    guard let id = json["id"]?.string, let verb = json["verb"]?.string.flatMap(DoorVerb.init),
      let time = coder.decodeLatest(json["time"]), let travelTime = json["travel_time"]?.double,
      let state = json["from"]?.string.flatMap(DoorState.init)
    else { return nil }
    // One from before the boot may be long over, so no command can share its outcome.
    self = .unseen(id: id, time: time, travelTime: travelTime)
    if time.uptime > 0 { self.verb = verb }
    origin = Origin(
      state: state, age: json["from_age"]?.double, position: json["from_position"]?.double)
    position = json["position"]?.double
    if json["stranger"] == true { author = .stranger }
    if let machine = json["machine"]?.string,
      let topic = json["lease"]?.string.flatMap(LeaseTopic.init)
    {
      author = .machine(machine, topic)
    }
    let verdict = json["verdict"]?.string.map {
      DoorFailure(rawValue: $0).map(Verdict.failed) ?? .confirmed
    }
    switch json["progress"]?.string {
    case "left": progress = coder.decode(json["arrived"]).map { .arrived($0) } ?? .left
    case "judged": progress = verdict.map { .judged($0) } ?? .left
    case "settled": progress = .settled(verdict)
    default: break
    }
  }

  fileprivate func json(coder: InstantCoder) -> JSONValue {
    let (stage, arrived): (String, Instant?) =
      switch progress {
      case .sent: ("sent", nil)
      case .left: ("left", nil)
      case .arrived(let time): ("left", time)
      case .judged: ("judged", nil)
      case .settled: ("settled", nil)
      }
    return [
      "id": .string(id), "verb": .string(verb.rawValue), "time": coder.encode(time),
      "travel_time": JSONValue(travelTime), "position": JSONValue(position),
      "from": .string(origin.state.rawValue), "from_age": JSONValue(origin.age),
      "from_position": JSONValue(origin.position), "progress": .string(stage),
      "arrived": coder.encode(arrived),
      "verdict": JSONValue(verdict.map { _ in failure?.rawValue ?? "confirmed" }),
      "stranger": .bool(author == .stranger), "machine": JSONValue(sender?.machine),
      "lease": JSONValue(sender?.topic.name),
    ]
  }
}
