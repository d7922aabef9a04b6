import GarageCore
import GarageDashboard
import JSON
import TerminalKit
import Testing

struct HardwareTileTests {
  private let gate: JSONValue = [
    "doors": [["name": "gate", "relay": ["host": "localhost", "uid": "XYZ", "secret": "s3cret"]]]
  ]

  private func clock(isOnline: Bool?) throws -> (Desk, Device, Agent) {
    let entry: JSONValue = [
      "name": "clock", "agent_id": "x", "app": "MatrixClock", "base_url": "http://localhost",
    ]
    var desk = try Desk(["agents": [entry]])
    let device = try desk.device("clock")
    let agent = try #require(device.agent)
    desk.link(.up, to: LinkID(agent))
    if let isOnline {
      let controls = ["light": "on", "brightness": "14"]
      desk.hear(agent.messages(isOnline: isOnline, controls: controls))
    }
    return (desk, device, agent)
  }

  @Test func aRelayIsDisabledUntilItHasAnswered() throws {
    var desk = try Desk(gate)
    let device = try desk.device("gate")
    desk.type("\ry")
    #expect(desk.requests == [])
    #expect(desk.text().contains("not connected"))
    desk.link(.up, to: try #require(device.links.first))
    desk.type("\ry")
    #expect(desk.requests == [.command(device, .door(DoorCommand(.trigger)))])
  }

  @Test func aDisconnectedRelayIsRemembered() throws {
    var desk = try Desk(gate)
    let link = try #require(desk.device("gate").links.first)
    desk.type("D")
    #expect(desk.requests == [.disconnect(link)])
    #expect(!desk.dashboard.memory.json.compact.contains("s3cret"))
    var next = try Desk(gate, memory: Memory(json: desk.dashboard.memory.json))
    #expect(next.dashboard.keepsAway(from: link))
    next.type("D")
    #expect(next.requests == [.reconnect(link)])
    #expect(!next.dashboard.keepsAway(from: link))
  }

  @Test(arguments: [nil, false])
  func anAgentsControlsStayHiddenUntilItIsOnline(isOnline: Bool?) throws {
    var (desk, _, _) = try clock(isOnline: isOnline)
    desk.type("\r\r")
    #expect(desk.requests == [])
    #expect(!desk.text().contains("brightness"))
  }

  @Test func aTileThatIsTooSmallSaysHowManyControlsItLeavesOut() throws {
    var (desk, _, agent) = try clock(isOnline: true)
    let controls = ["light": "on", "24h": "on", "brightness": "14"]
    desk.hear(agent.messages(isOnline: true, controls: controls))
    let partial = (5...24).map { desk.text(80, $0) }
      .filter { $0.contains("● Online") && $0.contains("light") && !$0.contains("brightness") }
    #expect(!partial.isEmpty)
    #expect(partial.allSatisfy { $0.contains("and 2 more") })
    #expect(desk.text().contains("brightness") && !desk.text().contains("2 more"))
  }

  @Test func itsMenuSendsControlsAndActions() throws {
    var (desk, device, _) = try clock(isOnline: true)
    #expect(desk.text().contains("brightness"))
    desk.type("\r\r" + "\rjjlll\r" + "\rjjj\r")
    let orders = [
      AgentCommand("light", value: "off"), AgentCommand("brightness", value: "15"),
      AgentCommand("reboot"),
    ]
    #expect(desk.requests == orders.map { .command(device, .agent($0)) })
  }

  @Test func aHeldKeySendsNothingAndAWipeAsksFirst() throws {
    var (desk, device, _) = try clock(isOnline: true)
    desk.type("\r\r\r\r", gap: 0.03)
    desk.type("G\r")
    #expect(desk.requests == [])
    #expect(desk.text().contains("wipes"))
    desk.type("y")
    var wipe = AgentCommand("reset")
    wipe.mayWipe = true
    #expect(desk.requests == [.command(device, .agent(wipe))])
  }

  @Test func itsMenuClosesWhenItGoesOffline() throws {
    var (desk, _, agent) = try clock(isOnline: true)
    desk.type("\r")
    #expect(desk.text().contains("reboot"))
    desk.hear(agent.messages(isOnline: false, controls: [:]))
    #expect(!desk.text().contains("reboot"))
  }
}
