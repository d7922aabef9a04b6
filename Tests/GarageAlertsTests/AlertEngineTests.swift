import GarageAlerts
import GarageCore
import Testing

@Suite struct LeftOpenTests {
  @Test func alertsRemindsAndClearsAcrossARestart() {
    var vigil = Vigil(rule("left", .state("open"), for: 600, repeat: 900))
    vigil.hear("closed", retained: true)
    vigil.hear("open")
    vigil.pass(30 * 60)
    vigil.restart()
    vigil.hear("open", retained: true)
    vigil.pass(15 * 60)
    #expect(vigil.minutes == [10, 25, 40])
    vigil.hear("closed")
    vigil.pass(3600)
    #expect(vigil.story == ["alert open", "reminder open", "reminder open", "clear closed"])
    #expect(vigil.told.map(\.previous) == ["closed", "closed", "closed", "open"])
    #expect(vigil.told.first?.message == "left has been open for 10 min")
    #expect(vigil.told.last?.message == "left is closed, after 45 min")
  }

  @Test(arguments: [rule("left", .state("open")), rule("left", .change)])
  func aStrayStoppedIsNoAlert(rule: AlertRule) {
    var vigil = Vigil(rule)
    vigil.hear("closed", retained: true)
    vigil.hear("stopped")
    vigil.pass(1)
    vigil.hear("closed")
    vigil.pass(3600)
    #expect(vigil.told.isEmpty)
  }

  @Test(arguments: [(["closing", "stopped"], "stopped"), (["closing"], "stuck closing")])
  func stoppedOrStuckIsLeftOpen(reports: [String], word: String) {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    for report in reports { vigil.hear(report) }
    vigil.pass(3600)
    #expect(vigil.told.map(\.message) == ["left has been left open for 10 min: it is \(word)"])
  }

  @Test func aReversalDoesNotRestartTheTimer() {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    vigil.hear("open")
    vigil.pass(595)
    vigil.hear("closing")
    vigil.pass(10)
    #expect(vigil.told.isEmpty)
    vigil.hear("open")
    #expect(vigil.story == ["alert open"])
  }

  @Test func closingInTimeTellsNothing() {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    for _ in 1...3 {
      vigil.hear("open")
      vigil.pass(599)
      vigil.hear("closed")
      vigil.pass(60)
    }
    #expect(vigil.told.isEmpty)
  }

  @Test func reconnectsNeitherRepeatNorResetAnything() {
    var vigil = Vigil(rule("left", .state("open"), for: 600), rule("left", .change))
    vigil.hear("open", retained: true)
    for state in ["open", "open", "open", "open", "closed", "closed"] {
      vigil.pass(170)
      vigil.disconnect()
      vigil.pass(10)
      vigil.connect()
      vigil.hear(state, retained: true)
    }
    #expect(vigil.story == ["alert open", "change closed", "clear closed"])
    #expect(vigil.minutes.first == 10)
  }

  @Test(arguments: [-10800.0, 10800]) func aClockStepChangesNothing(step: Double) {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    vigil.hear("open")
    vigil.pass(300)
    vigil.now.wall += step
    vigil.restart()
    vigil.hear("open", retained: true)
    vigil.pass(7200)
    #expect(vigil.minutes == [10])
  }

  @Test func anAlertThatFellDueInAPowerCutComesOnce() {
    var vigil = Vigil(rule("left", .state("open"), for: 600, repeat: 900))
    vigil.hear("open")
    vigil.restart(after: 7200, rebooting: true)
    vigil.pass(3)
    vigil.hear("open", retained: true)
    vigil.pass(60)
    #expect(vigil.told.map(\.message) == ["left has been open for 2 h"])
  }

  @Test func aDoorThatClosedWhileNobodyLookedIsNoAlert() {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    vigil.hear("open")
    vigil.restart(after: 7200)
    vigil.pass(3)
    vigil.hear("closed", retained: true)
    vigil.pass(60)
    #expect(vigil.told.isEmpty)
  }

  @Test func aDoorThatCannotBeHeardIsNotClaimedToBeOpen() {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    vigil.hear("open")
    vigil.disconnect()
    vigil.pass(3600)
    #expect(vigil.story == ["alert unknown"])
    #expect(vigil.told.first?.message.hasPrefix("left may still be open") == true)
  }

  @Test func aSnoozeDelaysAnAlertAndDropsChanges() {
    var vigil = Vigil(rule("left", .state("open"), for: 600), rule("left", .change))
    vigil.hear("closed", retained: true)
    vigil.engine.snoozes.snooze(vigil.rules, for: 3600, at: vigil.now)
    vigil.hear("open")
    vigil.pass(7200)
    #expect(vigil.story == ["alert open"])
    #expect(vigil.minutes == [60])
  }

  @Test(arguments: [0, 1])
  func twoAlertsThatDifferOnlyInTheirNotifierEachGoOutOnceAcrossARestart(snoozed: Int) {
    var twin = rule("left", .state("open"), for: 600)
    (twin.givenName, twin.notifiers) = ("by-mail", ["mail"])
    var vigil = Vigil(rule("left", .state("open"), for: 600), twin)
    vigil.hear("closed", retained: true)
    vigil.engine.snoozes.snooze([vigil.rules[snoozed]], for: 3600, at: vigil.now)
    vigil.hear("open")
    vigil.pass(1200)
    #expect(
      vigil.rules.map { vigil.engine.memory.raised($0) == nil } == [snoozed == 0, snoozed == 1])
    let snoozes = vigil.engine.snoozes
    vigil.restart()
    vigil.engine.snoozes = snoozes
    vigil.hear("open", retained: true)
    vigil.pass(7200)
    #expect(vigil.minutes == [10, 60])
    #expect(
      vigil.told.map(\.notifiers) == [1 - snoozed, snoozed].map { vigil.rules[$0].notifiers })
  }
}

@Suite struct ChangeTests {
  @Test func onlyChangesAreTold() {
    var vigil = Vigil(rule("heat", .change))
    vigil.hear("20", on: "heat", retained: true)
    for value in ["20", "21", "21"] { vigil.hear(value, on: "heat") }
    vigil.restart()
    vigil.hear("21", on: "heat", retained: true)
    vigil.restart()
    vigil.hear("22", on: "heat", retained: true)
    #expect(
      vigil.told.map(\.message) == ["heat is 21 °C (was 20 °C)", "heat is 22 °C (was 21 °C)"])
  }

  @Test func aFirstLiveReportIsNewsUnlessWeAskedForIt() {
    var asked = Vigil.sensor
    asked.request = Publication("", to: Topic("heat/get"))
    var vigil = Vigil(rule("left", .change), rule("heat", .change), devices: [Vigil.door, asked])
    vigil.hear("20", on: "heat")
    vigil.hear("open")
    #expect(vigil.story == ["change open"])
  }

  @Test(arguments: [rule("left", .change), rule("left", .state("open"))])
  func flappingIsToldOnce(first: AlertRule) {
    var vigil = Vigil(first, rule("left", .state("open"), for: 600))
    vigil.hear("closed", retained: true)
    for index in 0..<300 {
      vigil.hear(index % 2 == 0 ? "open" : "closed")
      vigil.pass(0.2)
    }
    vigil.pass(3600)
    #expect(vigil.story.suffix(2) == ["alert flapping", "clear closed"])
    #expect(vigil.told.count { $0.kind == .clear } == 1)
    #expect(vigil.told.count <= 9)
  }

  @Test func aDoorThatFlapsAndStaysOpenIsStillLeftOpen() {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    for index in 0...50 { vigil.hear(index % 2 == 0 ? "open" : "closed") }
    vigil.restart()
    vigil.hear("open", retained: true)
    vigil.pass(3600)
    #expect(vigil.story == ["alert flapping", "clear open", "alert open"])
  }

  @Test func twoRoundTripsAndNewNumbersAreNotFlapping() {
    var vigil = Vigil(rule("left", .change), rule("heat", .change))
    vigil.hear("closed", retained: true)
    for _ in 1...2 { for state in ["opening", "open", "closing", "closed"] { vigil.hear(state) } }
    for number in 1...30 { vigil.hear("\(number)", on: "heat") }
    #expect(vigil.told.map(\.kind) == Array(repeating: .change, count: 38))
  }
}

@Suite struct LimitTests {
  @Test func aNumberThatHoversIsOneAlert() {
    var vigil = Vigil(rule("heat", .limits(Limits(above: 50))))
    for value in Array(repeating: "51", count: 60) + (0..<60).map({ $0 % 2 == 0 ? "49.9" : "50.1" })
      + ["error", "45"]
    {
      vigil.hear(value, on: "heat")
      vigil.pass(1)
    }
    #expect(vigil.story == ["alert 51", "clear 45"])
    #expect(vigil.told.first?.message == "heat is above 50: 51 °C")
  }

  @Test func aNumberThatStaysJustInsideClearsInTheEnd() {
    var vigil = Vigil(rule("heat", .limits(Limits(below: 0))))
    vigil.hear("-1", on: "heat")
    vigil.hear("0", on: "heat")
    vigil.pass(3600)
    #expect(vigil.story == ["alert -1", "clear 0"])
    #expect(vigil.minutes == [0, 15])
  }
}

@Suite struct AwayTests {
  @Test func theBrokerIsAwayOnceHoweverOftenWeRetry() {
    var vigil = Vigil(rule("broker", .brokerAway, for: 60), rule("left", .away))
    vigil.hear("closed")
    for _ in 1...10 {
      vigil.disconnect()
      vigil.pass(30)
    }
    vigil.connect()
    vigil.pass(60)
    #expect(vigil.story == ["alert offline", "clear online"])
    #expect(vigil.told.first?.message == "the broker has been away for 1 min: refused")
  }

  @Test func anOfflineDeviceIsAway() {
    var door = Vigil.door
    let words = PayloadMap([("online", true), ("offline", false)])
    door.availability = [Indicator(Source(Topic("lwt")), words: words)]
    var vigil = Vigil(rule("left", .away), devices: [door])
    vigil.hear("closed")
    vigil.hear("offline", on: "lwt")
    vigil.restart()
    vigil.hear("offline", on: "lwt", retained: true)
    vigil.hear("closed", retained: true)
    vigil.hear("online", on: "lwt")
    vigil.pass(10)
    #expect(vigil.told.map(\.message) == ["left is offline", "left is back and closed, after 2 s"])
  }

  @Test(arguments: [true, false]) func aSilentDeviceIsAway(wasHeard: Bool) {
    var sensor = Vigil.sensor
    sensor.expireAfter = 300
    var vigil = Vigil(rule("heat", .away), devices: [sensor])
    vigil.pass(60)
    if wasHeard { vigil.hear("20", on: "heat") }
    vigil.pass(3600)
    #expect(vigil.told.map(\.message) == ["heat is silent"])
    #expect(vigil.minutes == [wasHeard ? 6 : 5])
  }
}
