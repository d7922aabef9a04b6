import GarageDashboard
import GarageHistory
import Testing
import TextKit

@Suite struct HistoryPageTests {
  @Test func aKeyOpensTheChosenTilesHistoryWhereNoKeyMovesADoor() throws {
    var desk = try Desk()
    desk.type("H")
    var history = DeviceHistory(
      HistoryDevice(try desk.device("left")), in: (desk.now.wall - .day)..<desk.now.wall)
    history.entries = [
      HistoryEntry(.state, at: desk.now.wall - 600, state: "open", previous: "closed")
    ]
    history.watched = Intervals([history.time])
    desk.dashboard.show(history)
    #expect(desk.text().contains("left: 1 opening, open for at least 10 min"))
    #expect(!desk.text(3, 2).isEmpty)
    desk.type("cy\rh")
    #expect(desk.requests == [7, 30].map { .history(of: "left", overLast: $0 * .day) })
    desk.dashboard.notify("alert: left is open", .bad, at: desk.now)
    #expect(desk.text().contains("alert: left is open"))
    desk.press(.escape)
    #expect(desk.text().contains("Left door"))
  }

  @Test func aGraphStartsWithEarlierValues() throws {
    var desk = try Desk()
    #expect(!desk.text(140, 40).contains("▁"))
    desk.dashboard.prefill(["heat": [10, 15], "gone": [1]])
    #expect(desk.text(140, 40).contains("▁"))
  }
}
