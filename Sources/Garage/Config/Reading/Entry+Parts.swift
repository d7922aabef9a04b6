import GarageCore
import GarageKeys
import JSON
import TextKit

/// Makes a door of other devices of the config, on whatever links they are.
extension Entry {
  var hasParts: Bool { ["sensor", "top_sensor", "button"].contains { self[$0] != nil } }

  /// `find` gives the device with a name, among some kinds.
  func addParts(
    to device: inout Device, find: (String, [DeviceKind]) throws(ConfigProblem) -> Device?
  ) throws(ConfigProblem) {
    guard var door = device.door else { return }
    func part(_ key: String, _ kinds: DeviceKind...) throws(ConfigProblem) -> Device? {
      guard let name = text(key)?.trimmed() else { return nil }
      guard let part = try find(name, kinds) else {
        let kind = kinds.map(\.rawValue).listed()
        throw problem(key, "is \(name.quoted), but there is no such \(kind); see `garagectl list`")
      }
      guard part.sensor?.isEvent != true, part.sensor?.binary?.offDelay == nil,
        !part.sources.contains(where: \.topic.hasWildcard)
      else {
        throw problem(key, "cannot tell where a door is with event, off_delay or a wildcard")
      }
      return part
    }
    let (top, bottom) = (try part("top_sensor", .sensor), try part("sensor", .sensor))
    let (sensors, button) = ([top, bottom].compactMap { $0 }, try part("button", .button, .switch))
    guard sensors.isEmpty || device.sources.isEmpty else {
      throw problem(nil, "has a sensor, and keys of its own for the state; keep one")
    }
    guard top == nil || top?.name != bottom?.name else {
      throw problem("top_sensor", "is the same as sensor; each end needs its own switch")
    }
    if let bottom { door.states = try states(of: bottom) }
    if let top {
      let ends = door.states.entries.filter { bottom != nil && $0.meaning.isAtAnEnd }
      let atBottom = PayloadMap(ends.map { ($0.payload, $0.meaning == .closed) })
      door.sense = .endSwitches([try levels(ofTop: top)] + (bottom == nil ? [] : [atBottom]))
      door.reportsMovement = true
    }
    for (index, sensor) in sensors.enumerated() {
      device.sources += sensor.sources.map {
        var source = Source($0.topic, $0.selector)
        (source.endSwitch, source.isShared) = (index, sensor.sensor?.hasCodes == true)
        return source
      }
    }
    if let button { door.actuator = try actuator(of: button, for: door) }
    // The sensor at the bottom comes first, as it is the one that confirms a close.
    for sensor in sensors.reversed() {
      device.request = device.request ?? sensor.request
      device.isReplyStored = device.isReplyStored || sensor.isReplyStored
      device.reportInterval = device.reportInterval ?? sensor.reportInterval
      device.expireAfter = device.expireAfter ?? sensor.expireAfter
      device.silenceAdvice = device.silenceAdvice ?? sensor.silenceAdvice
    }
    for indicator in (sensors + [button].compactMap { $0 }).flatMap(\.availability)
    where !device.availability.contains(indicator) {
      device.availability.append(indicator)
    }
    device.role = .door(door)
  }

  /// The door's words may be the sensor's payloads, or what the sensor shows for them.
  private func states(of device: Device) throws(ConfigProblem) -> PayloadMap<DoorState> {
    let own = try doorStates()
    var states = device.shownWords.compactMap { payload, word in
      (own.meaning(of: word) ?? own.meaning(of: payload)).map { (payload, $0) }
    }
    guard let binary = device.sensor?.binary else {
      let rest = own.entries.filter { entry in !states.contains { $0.0 == entry.payload } }
      return PayloadMap(states + rest.map { ($0.payload, $0.meaning) })
    }
    if states.count == 1, states[0].1.isAtAnEnd {
      let other = states[0].0 == binary.payloadOn ? binary.payloadOff : binary.payloadOn
      states.append((other, states[0].1 == .open ? .closed : .open))
    }
    guard Set(states.map(\.1)) == [.open, .closed] else {
      throw problem(
        "sensor",
        "does not say which of its words means closed; look at the door and at `garagectl status"
          + " \(device.name)`, and set state_closed")
    }
    return PayloadMap(states + [(DoorState.unknown.rawValue, .unknown)])
  }

  /// A contact at the top is closed while the door is there.
  private func levels(ofTop device: Device) throws(ConfigProblem) -> PayloadMap<Bool> {
    let usual = PayloadMap([("closed", true), ("on", true), ("open", false), ("off", false)])
    let levels = device.shownWords.compactMap { payload, word in
      usual.meaning(of: word).map { (payload, $0) }
    }
    guard levels.isEmpty, !device.shownWords.isEmpty else {
      return levels.isEmpty ? usual : PayloadMap(levels)
    }
    throw problem("top_sensor", "must read on or closed at the top; give \(device.name) a map")
  }

  private func actuator(of button: Device, for door: Door) throws(ConfigProblem) -> Door.Actuator? {
    guard door.actuator == nil || self["esphome"] != nil, !door.isDirectional else {
      throw problem("button", "is one push button; remove directional and the other commands")
    }
    let messages = button.controlMessages
    let press = messages[0]
    guard
      messages.count == 1 || !press.topic.name.hasPrefix("zigbee2mqtt/")
        || (press.topic.name + press.payload.text).firstRange(of: "trigger") == nil
    else {
      throw problem("button", "is an opener, whose off may close it; use the preset zigbee2mqtt")
    }
    var keys = [
      JSONMember("command_topic", .string(press.topic.name)),
      JSONMember("payload_toggle", .string(press.payload.text)),
    ]
    // A switch stays on, and would hold the button down.
    keys += messages.dropFirst().map { JSONMember("payload_release", .string($0.payload.text)) }
    return Entry(path: path, members: keys + members, on: press.topic.link).actuator()
  }
}

extension Device {
  /// Each payload that a sensor's config names, and the word that it is shown as.
  fileprivate var shownWords: [(payload: String, word: String)] {
    let payloads =
      sensor?.binary.map { [$0.payloadOn, $0.payloadOff] } ?? sensor?.words.entries.map(\.payload)
    return (payloads ?? []).map { ($0, value(of: $0)?.text ?? $0) }
  }
}

extension Sensor {
  /// Whether its payloads are codes, as of a radio contact among its neighbours.
  fileprivate var hasCodes: Bool {
    binary.map { $0.payloadOn.count > 3 && $0.payloadOn.allSatisfy(\.isHexDigit) } ?? false
  }
}
