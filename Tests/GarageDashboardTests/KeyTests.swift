import GarageCore
import GarageDashboard
import JSON
import TerminalKit
import Testing

struct KeyTests {
  private let fan: JSONValue = ["sliders": [["name": "fan", "step": 5]]]

  @Test func aSliderSendsOnceAfterItsLastMove() throws {
    var desk = try Desk(fan)
    desk.type("+++", gap: 0.09)
    #expect(desk.requests == [])
    #expect(desk.text().contains("pending"))
    desk.pass(0.02)
    #expect(try desk.requests == [.command(desk.device("fan"), .control(.slide(to: 55)))])
  }

  @Test func theArrowsMoveASliderAfterEnterAndStopAtItsEnds() throws {
    var desk = try Desk(fan)
    desk.press(.enter, .left, .up, .end, .right, .enter, .left)
    let device = try desk.device("fan")
    #expect(desk.requests == [35, 45, 100].map { .command(device, .control(.slide(to: $0))) })
  }

  @Test func aSwitchIsPendingUntilItsOrderEnds() throws {
    var desk = try Desk(["switches": [["name": "lamp"]]])
    desk.type("\r\r\r\r", gap: 0.03)
    #expect(try desk.requests == [.command(desk.device("lamp"), .control(.turn(on: false)))])
    #expect(desk.text().contains("On → Off"))
    desk.dashboard.ended(on: "lamp", with: .unconfirmed, at: desk.now)
    #expect(desk.text().contains("✗ unconfirmed") && !desk.text().contains("Off"))
  }

  @Test func controlsAreDisabledWithoutAStateOrALink() throws {
    var desk = try Desk(retained: [:])
    desk.type("lll\rl+")
    desk.link(.connecting)
    desk.type("l\rl\ry")
    #expect(desk.requests == [])
  }

  @Test func connectionKeys() throws {
    var desk = try Desk()
    desk.type("rd")
    desk.link(.down(reason: "disconnected", retry: nil))
    desk.type("d")
    desk.link(.down(reason: "refused", retry: 2000))
    desk.type("rq")
    #expect(
      desk.requests == [.disconnect(.broker), .reconnect(.broker), .reconnect(.broker), .quit])
  }

  @Test func theScreenAndPanesAreRemembered() throws {
    var json = Desk.sample
    json["screens"] = [
      ["name": "Garage", "tiles": ["left"]], ["name": "House", "tiles": ["LAMP"]],
    ]
    var desk = try Desk(json)
    desk.press(.tab, .character("M"))
    var next = try Desk(json, memory: Memory(json: desk.dashboard.memory.json))
    let text = next.text()
    #expect(text.contains("[House]") && text.contains("MQTT messages"))
    #expect(!text.contains("Left door"))
  }

  @Test func theLogIsClearedAfterAYesAndMailedToATypedAddress() throws {
    var desk = try Desk()
    desk.type("CnCyEq")
    desk.press(.paste("@example.org\n"), .enter)
    #expect(desk.requests == [.clearLog, .mailLog(to: "q@example.org")])
  }

  @Test func aScrolledPaneStaysPutAsMoreArrives() throws {
    var desk = try Desk(retained: [:])
    for number in 0..<50 { desk.hear("m\(number).", on: "other") }
    desk.type("Mpkkk")
    desk.hear("m50.", on: "other")
    #expect(desk.text().contains("m46.") && !desk.text().contains("m47."))
    desk.press(.end)
    #expect(desk.text().contains("m50."))
  }

  @Test func everyTileOfAThousandCanBeReachedAndSeen() throws {
    var desk = try Desk(["sensors": .array((0..<1000).map { ["name": .string("s\($0).")] })])
    #expect(desk.text().contains("▼ 980"))
    desk.press(.end, .right, .right, .right)
    #expect(desk.text().contains("┏ 📡 s999."))
    #expect(desk.text(40, 12).contains("┏ 📡 s999."))
    desk.press(.right)
    #expect(desk.text().contains("┏ 📡 s0."))
  }

  @Test func randomKeysAtAnySizeMoveNoDoorWithoutAYes() throws {
    let keys: [Key] =
      "hjkloc+-LMpCE?rd12gGn ".map(Key.character) + [.enter, .escape, .tab, .pageDown, .paste("y")]
    var desk = try Desk()
    var seed: UInt64 = 5
    func next(_ limit: Int) -> Int {
      seed = seed &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      return Int(seed >> 33) % limit
    }
    for _ in 0..<400 {
      desk.press(keys[next(keys.count)], gap: Double(next(900)) / 1000)
      desk.hear(["1e308", "-1e308", "0", "車"][next(4)], on: "heat")
      let (width, height) = (next(70), next(30))
      #expect(desk.picture(width, height).frame.rows.allSatisfy { $0.columns <= width })
    }
    for request in desk.requests {
      if case .command(_, .door) = request { Issue.record("\(request)") }
      if case .command(_, .scene) = request { Issue.record("\(request)") }
    }
  }
}
