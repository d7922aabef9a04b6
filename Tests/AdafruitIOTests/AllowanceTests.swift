import AdafruitIO
import JSON
import Testing

@Suite struct AllowanceTests {
  @Test(arguments: [(Allowance.Use.connection, 20), (.subscription, 100), (.publication, 30 - 12)])
  func noMinuteComesNearTheServicesLimit(use: Allowance.Use, limit: Int) {
    var allowance = Allowance()
    var granted: [Double] = []
    for tick in 0..<1200 {
      let now = Double(tick) / 4
      let count = allowance.take(use, count: 1 + tick % 3, isCommand: tick % 5 == 0, now: now)
      granted += repeatElement(now, count: count)
      #expect(granted.count { $0 >= now - 60 } * 6 <= limit * 5)
    }
    #expect(granted.count > 2 * limit)
  }

  @Test func readsLeaveRoomForACommand() {
    var allowance = Allowance()
    #expect(allowance.take(.connection, count: 99, isCommand: false, now: 100) == 10)
    #expect(allowance.delay(before: .connection, isCommand: false, now: 110) == 52)
    #expect(allowance.delay(before: .connection, isCommand: true, now: 110) == 0)
    #expect(allowance.take(.connection, isCommand: true, now: 110) == 1)
    #expect(allowance.take(.connection, isCommand: false, now: 162) == 1)
  }

  @Test(arguments: [
    ("me data rate limit reached, 21 seconds until throttle released", [0.0, 0, 22]),
    ("enforcement limit reached, your account is banned for 30 seconds", [31, 31, 31]),
    ("id 10.0.0.1 SUBSCRIBE me/f/a only 5 attempts remaining in the next 60 seconds", [0, 61, 0]),
    ("id 10.0.0.1 PUBLISH me/f/a request flood, disconnecting", [61, 61, 61]),
    ("id 10.0.0.1 PUBLISH a/b rejected, not a valid resource topic", [0, 0, 0]),
    ("banned for 1e300 seconds", [3601, 3601, 3601]),
  ])
  func aNoticePausesWhatItIsAbout(text: String, delays: [Double]) {
    var allowance = Allowance()
    allowance.heed(Notice(payload: Array(text.utf8)), now: 5)
    let uses = Allowance.Use.allCases
    #expect(uses.map { allowance.delay(before: $0, isCommand: true, now: 5) } == delays)
    #expect(uses.map { allowance.take($0, isCommand: true, now: 5) == 1 } == delays.map { $0 == 0 })
  }

  @Test func aReservationIsAllOrNothing() {
    var allowance = Allowance()
    #expect(allowance.reserve([.connection: 1, .subscription: 50], isCommand: false, now: 0) == 0)
    let before = allowance
    #expect(allowance.reserve([.connection: 1, .subscription: 6], isCommand: false, now: 2) == 60)
    #expect(allowance == before)
  }

  @Test func aNoticeStaysText() {
    #expect(Notice(payload: Array("a\n\u{1B}".utf8)).message == #"Adafruit IO says: a\n\x1b"#)
  }

  @Test func itIsSharedWithinOneBoot() throws {
    var allowance = Allowance()
    _ = allowance.take(.publication, count: 3, isCommand: false, now: 1.25)
    allowance.heed(Notice(payload: Array("banned".utf8)), now: 2)
    allowance.noteRefusal(of: "me/feeds/gone", now: 2)
    let saved = try JSONValue(parsing: Array(allowance.saved(bootID: "a").compact.utf8))
    #expect(Allowance(saved: saved, bootID: "a") == allowance)
    #expect(Allowance(saved: saved, bootID: "b") == Allowance())
    #expect([60, 70].map { allowance.wasRefused("me/feeds/gone", now: $0) } == [true, false])
  }

  @Test func knowsTheAccountsOwnTopics() {
    for topic in ["me/feeds/a", "Me/f/a.b/json", "me/f/a/csv/get", "me/g/get", "me/feeds/a/get"] {
      #expect(Feed.isTopic(topic, of: "me"))
    }
    for topic in ["garage/left/state", "me/feeds/#", "me/f/+", "you/f/a", "me/f/", "me/f/a/set"] {
      #expect(!Feed.isTopic(topic, of: "me"))
    }
  }
}
