import JSON
import Testing

struct DoubtfulDoorTests {
  @Test(arguments: [false, true]) func anAssumedClosedIsNoPlainClosed(isAccepted: Bool) throws {
    let door: JSONValue = [
      "name": "left", "open_sensor": ["topic": "top"], "assume_closed": .bool(isAccepted),
    ]
    var desk = try Desk(["doors": [door]], retained: ["top": "OFF"])
    let text = desk.text()
    #expect(text.contains("Assumed-closed") == !isAccepted)
    #expect(text.contains("assume_closed") == !isAccepted)
    #expect(text.contains("Closed") == isAccepted)
  }

  @Test func aMisspeltKeyKeepsTheDoorFromMoving() throws {
    let door: JSONValue = [
      "name": "left", "state_topic": "left", "command_topic": "set", "obstruction_topc": "beam",
    ]
    var desk = try Desk(["doors": [door]])
    desk.type("\r")
    #expect(desk.text(160).contains("obstruction_topc"))
    desk.type("y")
    #expect(desk.requests == [])
  }
}
