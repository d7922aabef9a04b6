import GarageCore
import GarageDevices
import GarageKeys
import GarageLinks
import JSON
import Template

extension Entry {
  func door() throws(ConfigProblem) -> Door {
    var door = Door(actuator: try relayActuator() ?? actuator())
    door.states = if let levels = try contactStates() { levels } else { try doorStates() }
    door.isDirectional = flag("directional") ?? false
    door.assumesClosed = flag("assume_closed") ?? false
    door.travelTime = duration("travel_time") ?? door.travelTime
    door.settleTime = duration("settle_time") ?? door.settleTime
    door.reportsMovement = ["state_opening", "state_closing"].contains { self[$0] != nil }
    if let topic = topic("obstruction_topic") {
      let path = text("obstruction_path").flatMap(JSONPath.init)
      let source = Source(topic, path.map { .paths([$0]) } ?? .whole)
      door.obstructions = [Indicator(source, words: try obstructionWords())]
    }
    try readSenses(into: &door)
    for entry in entries("close_warning") { door.closeWarnings += try entry.closeWarnings() }
    door.warnsItself = choice("preset") == "opengarage"
    guard door.travelTime > 0 else {
      throw problem("travel_time", "must be above 0; time the door, and add a few seconds")
    }
    if door.isDirectional, let commands = door.actuator?.commands {
      let directed = [DoorVerb.open, .close, .stop].compactMap { commands[$0] }
      guard Set(directed).count == directed.count,
        !directed.contains(where: { $0 == commands[.trigger] })
      else {
        throw problem(
          "directional", "needs a different payload for each command; a toggle has no direction")
      }
    }
    if let actuator = door.actuator, let release = actuator.release {
      guard !actuator.payloads.values.contains(release) else {
        throw problem("payload_release", "is also a press; it must be what lets the relay go")
      }
      guard (0.1...5).contains(actuator.pulseTime) else {
        throw problem("pulse_time", "must be from 0.1 to 5 seconds")
      }
    }
    if let stop = door.actuator?.commands[.stop], stop.payload == "253",
      stop.topic.name.hasSuffix("/102/0/targetState/set")
    {
      throw problem("payload_stop", "would open a Z-Wave door, which has no stop; remove it")
    }
    return door
  }

  private func obstructionWords() throws(ConfigProblem) -> PayloadMap<Bool> {
    let obstructed = text("payload_obstructed") ?? "obstructed"
    let pairs = [["on", "off"], ["1", "0"], ["true", "false"], ["yes", "no"]]
    let word = obstructed.lowercased()
    let usual = pairs.first { $0.contains(word) }?.first { $0 != word } ?? "clear"
    let clear = text("payload_clear") ?? usual
    guard clear != obstructed || self["payload_clear"] == nil else {
      throw problem("payload_clear", "must differ from payload_obstructed")
    }
    return PayloadMap([(obstructed, true), (clear, false)])
  }

  func actuator() -> Door.Actuator? {
    let (shared, toggle) = (topic("command_topic"), text("payload_toggle"))
    let own = { (verb: DoorVerb) in topic("\(verb.rawValue)_command_topic") }
    let positionTopic = topic("set_position_topic")
    guard let key = shared ?? own(.open) ?? own(.close) ?? positionTopic ?? own(.stop) else {
      return nil
    }
    let payloads: [DoorVerb: String?] = [
      .open: text("payload_open") ?? toggle ?? "OPEN",
      .close: text("payload_close") ?? toggle ?? "CLOSE",
      .stop: text("payload_stop") ?? own(.stop).map { _ in "STOP" }, .trigger: toggle,
    ]
    var actuator = Door.Actuator(topic: key, payloads: [:])
    actuator.positionTopic = positionTopic
    actuator.release = text("payload_release").map(Payload.text)
    actuator.pulseTime = duration("pulse_time") ?? actuator.pulseTime
    for case (let verb, let payload?) in payloads {
      actuator.commands[verb] = (own(verb) ?? shared).map { Publication(payload, to: $0) }
    }
    for topic in actuator.topics {
      actuator.rules[topic] = PressRules(on: topic, of: actuator, preset: text("preset"))
    }
    actuator.relay = actuator.rules[key]?.relay ?? key.name
    return actuator
  }

  func doorStates() throws(ConfigProblem) -> PayloadMap<DoorState> {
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
