import GarageCore
import GarageRuntime
import JSON
import SimulatedWorld
import SystemKit
import Testing

/// A door is its relay, on its broker.
@Suite struct DoorIdentityTests {
  let home = Household()

  private func entry(_ name: String, _ topic: String, _ payload: String) -> JSONValue {
    var entry = home.door("left", "open", ["command_topic": .string(topic)])
    (entry["name"], entry["payload_toggle"]) = (.string(name), .string(payload))
    return entry
  }

  @Test(arguments: [
    ["cmnd/g/POWER", "ON", "cmnd/g/power1", "TOGGLE"],
    ["cmnd/g/POWER2", "ON", "cmnd/g/Backlog", "Power2 ON; Delay 5; Power2 OFF"],
    ["cmnd/g/POWER0", "ON", "cmnd/g/TimedPower1", "500"],
    ["s/rpc", #"{"method":"Switch.Set","params":{"id":0,"on":true}}"#, "s/command/switch:0", "on"],
    ["zigbee2mqtt/g/set", #"{"trigger":true}"#, "zigbee2mqtt/g/set/trigger", "true"],
    ["n/cover/g/command", "close", "n/cover/g/position/command", "0"],
    ["og/IN/STATE", "click", "og", "Button"],
  ])
  func twoSpellingsOfARelayPressOnce(words: [String]) throws {
    let heard = [words[0], words[2]].map { home.listen(to: $0) }
    home.configure(["doors": [entry("a", words[0], words[1]), entry("b", words[2], words[3])]])
    #expect(try home.run(.close, "a", "b", waits: false) == .done)
    #expect(heard.flatMap { $0() }.count == 1)
  }

  @Test func namesWhoseSensorsDisagreeAreUnknown() throws {
    home.configure([
      "doors": [home.door("a", "open"), home.door("b", "closed", ["command_topic": "a/set"])]
    ])
    #expect(try home.status("a")?.state == .unknown && home.run(.close, "a") == .noState)
    home.say("b/state", "open")
    #expect(try home.status("a")?.doorState == .open)
  }

  @Test func anotherBrokerAddressSharesNoOutcomeButWaitsForTheTravel() throws {
    let presses = home.listen(to: "left/set")
    func close(at host: String) throws -> DoorOutcome? {
      let broker: JSONValue = ["url": .string("mqtt://\(host)"), "lease": "off"]
      home.configure(["broker": broker, "doors": [home.door("left", "open")]])
      return try home.outcome(.close, waits: false)
    }
    #expect(try close(at: "house") == .sent)
    #expect(try close(at: "cabin")?.code == .refused && presses().count == 1)
    home.pass(2)
    #expect(try close(at: "cabin") == .sent && presses().count == 2)
  }

  @Test func aNoteOfFormat1KeepsItsFailedClose() throws {
    home.configure(["doors": [home.door("left", "open")]])
    let failure: JSONValue = ["id": "x", "time": ["wall": 5, "uptime": 5, "boot": "earlier"]]
    let note: JSONValue = ["version": 1, "last": .null, "failed_closes": [failure]]
    home.machine["/home/.local/state/garagectl/doors/\(Path.digest(of: "left/set")).json"] =
      note.compact
    #expect(try home.outcome(.close) == .refused(.mayStandAnywhere))
    home.say("left/state", "closed")
    _ = try home.status()
    home.pass(11)
    home.say("left/state", "open")
    #expect(try home.outcome(.close, waits: false) == .sent)
  }
}
