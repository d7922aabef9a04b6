import Foundation
import GarageSimulator
import JSON
import Testing

@Suite(.endToEnd) final class AdafruitTests {
  /// The service, with an AdaBox on the account, and a client that stands for the user's others.
  private final class Cloud {
    let service: AdafruitService
    let other = AdafruitService.Client(deliver: { _, _ in }, drop: {})
    let timeline: LoopTimeline
    var server: AdafruitServer?
    var wire: AdafruitWire?
    var heard: [String] = []

    init(on timeline: LoopTimeline) {
      self.timeline = timeline
      service = AdafruitService(username: "ada", key: "aio_key", on: timeline)
    }

    func publish(_ value: String, _ feed: String) {
      service.publish(value, to: "ada/feeds/\(feed)", from: other)
    }
  }

  private let home: Home
  private let cloud: Backstage<Cloud>

  init() throws {
    home = try Home()
    cloud = try Backstage { loop in
      let cloud = Cloud(on: LoopTimeline(loop))
      cloud.server = try AdafruitServer(cloud.service, on: loop) { [unowned cloud] in
        cloud.heard.append("\($1) \($0)")
      }
      return cloud
    } close: {
      $0.timeline.end()
      $0.server?.close()
    }
    let url = try cloud.with { $0.server?.url ?? "" }
    try home.type(
      "init --url \(url) --service adafruit --username ada --password-stdin --timeout 30",
      input: "aio_key\n")
  }

  private func expectNoComplaints() throws {
    let failures = try cloud.with {
      $0.service.count(of: .failedSubscription) + $0.service.count(of: .failedPublication)
    }
    #expect(try failures == 0 && cloud.with(\.service.bans).isEmpty)
  }

  @Test func anAdaBoxIsReadFromItsHeartbeatAndPressedWithASingleOne() throws {
    try home.type("add door left --preset adabox --id left --settle-time 0.1")
    try cloud.with { $0.publish("Open", "left-reed") }
    try home.type("close --timeout 2", exits: 3)
    try cloud.with {
      let box = AdaBox(username: "ada", travelTime: 0.2, heartbeat: 6)
      $0.wire = AdafruitWire(box, to: $0.service, key: "aio_key", on: $0.timeline)
    }
    try home.type("open --timeout 40")
    #expect(try cloud.with(\.heard) == ["ada/feeds/left-open-close 1"])
    try expectNoComplaints()
  }

  @Test func initOffersTheAdaBoxAndCountsDownToItsHeartbeat() throws {
    let child = try home.start("init", "--force", "--timeout", "50", terminal: .init())
    for (question, text) in [
      ("broker's host", try cloud.with { $0.server?.url ?? "" }), ("User name", "ada"),
      ("Password", "aio_key"), ("the left door", "y"), ("the right door", "n"),
    ] {
      try child.answer(question, text)
    }
    try child.expect(text: "waiting for left...")
    try waitUntil("a heartbeat to be heard") {
      try cloud.with { $0.publish("Closed", "left-reed") }
      letPass(2.5)
      return !child.isRunning
    }
    #expect(try child.expect(exit: 0).output.contains("Closed"))
    #expect(try home.saved["doors"] == [["name": "left", "preset": "adabox", "id": "left"]])
    #expect(try cloud.with(\.heard).isEmpty)
  }

  @Test func aFeedIsAskedOnceAndTheReplyCountsAsRetained() throws {
    try home.type("add sensor heat --preset adafruit --id heat")
    try cloud.with { $0.publish("21", "heat") }
    let watcher = try home.watch()
    try watcher.expect("heat", "21")
    try cloud.with { $0.publish("22", "heat") }
    try watcher.expect("heat", "22")
    #expect(try watcher.events("state").suffix(2).map { $0["source"] } == ["retained", "live"])
    #expect(try cloud.with(\.heard) == ["ada/feeds/heat/get "])
  }

  @Test func manyProcessesStayInsideTheLimitsAndLeaveRoomForTheDoor() throws {
    try home.type("add sensor heat --preset adafruit --id heat")
    try home.type("add door gate --command-topic ada/feeds/gate --payload-toggle 1")
    try cloud.with { $0.publish("21", "heat") }
    let children = try (0..<24).map { _ in try home.start("status", "heat", "--timeout", "15") }
    let heldBack = try children.filter { try $0.wait() != 0 }
    #expect(heldBack.count == 15)
    #expect(heldBack.allSatisfy { $0.exitCode == 4 && $0.errors.contains("Adafruit IO's limits") })
    try home.type("trigger gate --timeout 15")
    try expectNoComplaints()
  }

  @Test func noticesAreShownAndABanIsWaitedOutByEveryProcess() throws {
    try home.type("add sensor heat --preset adafruit --id heat")
    let watcher = try home.watch()
    try cloud.with { for _ in 0..<31 { $0.publish("1", "flood") } }
    try watcher.expectWarning(containing: "data rate limit reached")
    try cloud.with { for _ in 0..<11 { $0.publish("1", "flood") } }
    try watcher.expectWarning(containing: "banned for 30 seconds")
    #expect(try home.type("status", exits: 4).errors.contains("holding back"))
    #expect(try cloud.with { $0.service.count(of: .connection) } == 2)
  }

  @Test func whatWouldBanTheAccountOrMoveTheDoorIsRefused() throws {
    try home.type("add door left --preset adabox --id left")
    for (line, words) in [
      ("add sensor porch", "would ban"), ("add door b --preset adabox --id up", "left or right"),
      ("edit left --payload-stop stop", "a word is a press"), ("discover", "Adafruit IO"),
      ("edit left --payload-toggle 0", "a word is a press"),
      ("add button b --command-topic ada/f/left-open-close/csv", "command topic of the door"),
    ] {
      #expect(try home.type(line, exits: 2).errors.contains(words))
    }
    try expectNoComplaints()
  }
}
