import GarageCore
import GarageDashboard
import Testing

struct GuardingTests {
  @Test func aTileSaysWhenItClosesAndAKeyHoldsIt() throws {
    var desk = try Desk()
    let (left, now) = (try desk.device("left"), desk.now)
    desk.dashboard.mark([]) { _ in .closes(at: now.uptime + 240) }
    #expect(desk.text().contains("closes in 4 min") && desk.text().contains("K hold"))
    desk.type("K")
    #expect(desk.requests == [.hold(left, .untilClosed)])
    desk.dashboard.mark([]) { _ in .held(Hold(id: "1", .asked, from: now)) }
    #expect(desk.text().contains("held"))
    desk.type("K")
    #expect(desk.requests.count == 1)
    desk.type("y")
    #expect(desk.requests.last == .hold(left, .off))
  }

  @Test func theListOfAlertsSnoozesAndWakes() throws {
    var desk = try Desk()
    let hot = RaisedAlert("heat-above-15", about: "heat", snoozeEnd: desk.now.uptime + 600)
    let open = RaisedAlert("left-open", about: "left")
    desk.dashboard.mark([open, hot]) { _ in nil }
    desk.type("A")
    #expect(desk.text().contains("left-open") && desk.text().contains("snoozed for 9 min"))
    desk.type("zjz")
    #expect(desk.requests == [.snooze(open, for: 3600), .snooze(hot, for: 0)])
  }
}
