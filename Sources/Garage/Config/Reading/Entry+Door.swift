import GarageCore
import GarageDevices
import GarageKeys
import GarageLinks
import JSON
import Template

extension Entry {
  func door() throws(ConfigProblem) -> Door {
    var door = Door(actuator: try relayActuator() ?? topic("command_topic").map(actuator))
    door.states = if let levels = try contactStates() { levels } else { try doorStates() }
    door.isDirectional = flag("directional") ?? false
    door.travelTime = duration("travel_time") ?? door.travelTime
    door.settleTime = duration("settle_time") ?? door.settleTime
    door.reportsMovement = ["state_opening", "state_closing"].contains { self[$0] != nil }
    if let topic = topic("obstruction_topic") {
      let path = text("obstruction_path").flatMap(JSONPath.init)
      door.obstructions = [
        Indicator(
          Source(topic, path.map { .paths([$0]) } ?? .whole),
          words: PayloadMap([(text("payload_obstructed") ?? "obstructed", true)]))
      ]
    }
    door.position = topic("position_topic").map {
      let template = text("position_template").flatMap { try? Template($0) }
      return Source($0, template.map { .template($0) } ?? .whole)
    }
    if let warning = try entries("close_warning").first?.closeWarning() {
      door.closeWarnings = [warning]
    }
    guard door.travelTime > 0 else {
      throw problem("travel_time", "must be above 0; time the door, and add a few seconds")
    }
    if door.isDirectional, let payloads = door.actuator?.payloads {
      let directed = [DoorVerb.open, .close, .stop].compactMap { payloads[$0] }
      guard Set(directed).count == directed.count,
        !directed.contains(where: { $0 == payloads[.trigger] })
      else {
        throw problem(
          "directional", "needs a different payload for each command; a toggle has no direction")
      }
    }
    if let actuator = door.actuator, actuator.payloads[.stop] == "253",
      actuator.topic.name.hasSuffix("/102/0/targetState/set")
    {
      throw problem("payload_stop", "would open a Z-Wave door, which has no stop; remove it")
    }
    return door
  }

  private func actuator(on topic: Topic) -> Door.Actuator {
    let toggle = text("payload_toggle")
    let payloads: [DoorVerb: String?] = [
      .open: text("payload_open") ?? toggle ?? "OPEN",
      .close: text("payload_close") ?? toggle ?? "CLOSE",
      .stop: text("payload_stop"), .trigger: toggle,
    ]
    var actuator = Door.Actuator(
      topic: topic, payloads: payloads.compactMapValues { $0.map(Payload.text) })
    actuator.rules = PressRules(of: actuator, preset: text("preset"))
    return actuator
  }

  private func doorStates() throws(ConfigProblem) -> PayloadMap<DoorState> {
    var words: [(payload: String, meaning: DoorState)] = []
    var unnamed: [DoorState] = []
    for state in DoorState.allCases where state != .offline {
      let key = "state_" + state.rawValue
      let payloads = texts(key)
      if payloads.isEmpty || state == .unknown { unnamed.append(state) }
      for payload in payloads {
        if let other = words.first(where: { $0.payload == payload && $0.meaning != state }) {
          throw problem(key, "is the same as state_\(other.meaning.rawValue); they must differ")
        }
        words.append((payload, state))
      }
    }
    let plain = unnamed.filter { state in
      !words.contains { $0.payload.lowercased() == state.rawValue }
    }
    return PayloadMap(words + plain.map { ($0.rawValue, $0) })
  }
}
