import JSON
import SimulatedWorld
import SimulationJudge

// Gateways to other radios, and conventions.
extension Firmware {
  /// A Tuya opener, which gives no pulse if its contact already agrees.
  static func zigbee2MQTT(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let (base, retain) = ("zigbee2mqtt/\(name)", random.chance(0.7))
    let (preset, key) = random.pick([("zigbee2mqtt", "trigger"), ("zigbee2mqtt-ts0603", "state")])
    var firmware = Firmware(
      ["preset": .string(preset), "id": .string(name)], drive: .guarded, sensing: .bottomSwitch,
      listensOn: "\(base)/set", for: [#"{"\#(key)":true}"#: .open, #"{"\#(key)":false}"#: .close]
    ) {
      let json = #"{"garage_door_contact":\#($0.isClosed),"linkquality":\#(Int($0.time) % 255)}"#
      return [Report(base, json, retain: retain, .state($0.state))]
    }
    firmware.announce(
      on: random.pick(["zigbee2mqtt/bridge/state", "\(base)/availability"]),
      #"{"state":"online"}"#, #"{"state":"offline"}"#)
    firmware.alsoTake(.toggle, from: [("\(base)/set/countdown", "1")])
    let countdown: JSONValue = [
      "state_topic": .string(base), "json_path": "countdown",
      "command_topic": "\(base)/set/countdown",
    ]
    firmware.relayControls = [("sliders", countdown)]
    firmware.isReadable = retain
    return firmware
  }

  static func zWaveJS(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let (node, isBare) = ("zwave/\(name)", random.chance(0.3))
    let codes: [(state: States, value: Int)] = [
      (.closed, 0), (.closing, 252), (.stopped, 253), (.opening, 254), (.open, 255),
    ]
    var firmware = Firmware(
      ["preset": "zwave-js", "id": .string(node)], drive: .directional, sensing: .words,
      listensOn: "\(node)/102/0/targetState/set", for: ["255": .open, "0": .close, "253": .open]
    ) { sensed in
      let value = codes.first { $0.state == sensed.state }?.value ?? 0
      let payload = isBare ? "\(value)" : #"{"time":\#(Int(sensed.time * 1000)),"value":\#(value)}"#
      return [Report("\(node)/102/0/currentState", payload, retain: true, .state(sensed.state))]
    }
    firmware.announce(
      on: "zwave/_CLIENTS/ZWAVE_GATEWAY-zwave-js-ui/status", #"{"value":true}"#,
      #"{"value":false}"#)
    firmware.birth = { [gateway = firmware.birth] in
      gateway($0) + [
        Report("zwave/driver/status", "true", retain: true),
        Report("\(node)/status", #"{"value":true,"nodeId":7}"#, retain: true),
      ]
    }
    return firmware
  }

  static func homie(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let property = "homie/\(name)/door/state"
    var firmware = Firmware(
      ["preset": "homie", "id": "\(name)/door/state"], drive: random.pick([.pulse, .guarded]),
      sensing: random.chance(0.5) ? .bottomSwitch : .words, listensOn: "\(property)/set",
      for: ["open": .open, "closed": .close]
    ) { [Report(property, "\($0.state)", retain: true, .state($0.state))] }
    firmware.announce(on: "homie/\(name)/$state", "ready", "lost")
    return firmware
  }
}
