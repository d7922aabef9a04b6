import JSON
import SimulatedWorld
import SimulationJudge

// A relay and an input, which know nothing of doors.
extension Firmware {
  static func tasmota(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let sensorRetain = random.chance(0.6)
    func level(_ sensed: Sensed) -> String { sensed.isClosed ? "ON" : "OFF" }
    func sensors(_ sensed: Sensed) -> String {
      #"{"Time":"\#(Int(sensed.time))","Switch1":"\#(level(sensed))"}"#
    }
    var firmware = Firmware(
      ["preset": "tasmota", "id": .string(name), "state_closed": "ON", "state_open": "OFF"],
      drive: .pulse, sensing: .bottomSwitch, listensOn: "cmnd/\(name)/POWER", for: ["ON": .toggle]
    ) {
      [Report("stat/\(name)/RESULT", #"{"Switch1":{"Action":"\#(level($0))"}}"#, .state($0.state))]
    }
    let spellings = ["POWER1", "power", "Power1"].map { "cmnd/\(name)/\($0)" }
    firmware.alsoTake(.toggle, from: spellings.map { ($0, "ON") })
    firmware.hubPresses += spellings.map { ($0, "ON") }
    let light: JSONValue = [
      "state_topic": "stat/\(name)/POWER", "command_topic": .string(random.pick(spellings)),
      "payload_on": "ON", "payload_off": "OFF",
    ]
    firmware.relayControls = [("switches", light)]
    firmware.pulseEcho = [
      Report("stat/\(name)/RESULT", #"{"POWER":"ON"}"#), Report("stat/\(name)/POWER", "ON", .press),
      Report("stat/\(name)/RESULT", #"{"POWER":"OFF"}"#), Report("stat/\(name)/POWER", "OFF"),
    ]
    firmware.announce(on: "tele/\(name)/LWT", "Online", "Offline")
    firmware.reportsOnConnecting = false
    firmware.answer(("cmnd/\(name)/STATUS", "10")) {
      [Report("stat/\(name)/STATUS10", #"{"StatusSNS":\#(sensors($0))}"#, .state($0.state))]
    }
    firmware.hubPolls.append(("cmnd/\(name)/POWER", ""))
    firmware.heartbeat = (
      random.pick([30, 300]),
      { [Report("tele/\(name)/SENSOR", sensors($0), retain: sensorRetain, .state($0.state))] }
    )
    return firmware
  }

  static func shelly1(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let (base, retain) = ("shellies/shelly1-\(name)", random.chance(0.5))
    var firmware = Firmware(
      ["preset": "shelly1", "id": .string(base), "state_closed": "1", "state_open": "0"],
      drive: .pulse, sensing: .bottomSwitch, listensOn: "\(base)/relay/0/command",
      for: ["on": .toggle, "toggle": .toggle]
    ) { [Report("\(base)/input/0", $0.isClosed ? "1" : "0", retain: retain, .state($0.state))] }
    firmware.announce(on: "\(base)/online", "true", "false", retain: retain)
    firmware.answer(("\(base)/command", "update"), with: firmware.state)
    firmware.heartbeat = (30, firmware.state)
    return firmware
  }

  static func shelly2(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let (base, sendsStatus) = ("shellyplus1-\(name)", random.chance(0.3))
    let pulse =
      #"{"id":7,"src":"hub","method":"Switch.Set","params":{"id":0,"on":true,"toggle_after":1}}"#
    var firmware = Firmware(
      ["preset": "shelly2", "id": .string(base), "state_closed": true, "state_open": false],
      drive: .pulse, sensing: .bottomSwitch, listensOn: "\(base)/rpc", for: [pulse: .toggle]
    ) {
      let input = #"{"id":0,"state":\#($0.isClosed)}"#
      let event = #"{"src":"\#(base)","method":"NotifyStatus","params":{"input:0":\#(input)}}"#
      return [Report("\(base)/events/rpc", event, .state($0.state))]
        + (sendsStatus ? [Report("\(base)/status/input:0", input, .state($0.state))] : [])
    }
    func call(_ topic: String, _ payload: String) -> JSONValue? {
      topic == "\(base)/rpc" ? try? JSONValue(parsing: Array(payload.utf8)) : nil
    }
    firmware.order = { call($0, $1)?["method"] == "Switch.Set" ? .toggle : nil }
    firmware.answer = { topic, payload, sensed in
      guard let call = call(topic, payload), call["method"] == "Input.GetStatus",
        let source = call["src"]?.string
      else { return [] }
      let reply = #"{"id":1,"src":"\#(base)","result":{"id":0,"state":\#(sensed.isClosed)}}"#
      // Only the one who asked listens for the reply.
      return [
        source == "hub"
          ? Report("hub/rpc", reply) : Report("\(source)/rpc", reply, .state(sensed.state))
      ]
    }
    firmware.canBeAsked = true
    firmware.hubPolls = ["Input.GetStatus", "Shelly.GetStatus"].map {
      ("\(base)/rpc", #"{"id":2,"src":"hub","method":"\#($0)","params":{"id":0}}"#)
    }
    firmware.alsoTake(.toggle, from: [("\(base)/command/switch:0", "on,1")])
    firmware.relayControls = [
      ("buttons", ["command_topic": "\(base)/command/switch:0", "payload_press": "on,1"])
    ]
    firmware.announce(on: "\(base)/online", "true", "false", retain: random.chance(0.5))
    firmware.reportsOnConnecting = random.chance(0.5)
    return firmware
  }
}
