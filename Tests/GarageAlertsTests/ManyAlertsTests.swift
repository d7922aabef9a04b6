import GarageAlerts
import GarageCore
import Testing

/// The engine looks only at the rules that an event or a deadline concerns, and must miss none.
@Suite struct ManyAlertsTests {
  private struct Box: Endpoint {
    let description: String
  }

  private func sensor(_ name: String, on link: LinkID = .broker) -> Device {
    Device(name, .sensor(Sensor()), sources: [Source(Topic(name, on: link))])
  }

  @Test(arguments: [1, 2, 3, 16, 37])
  func eachIsToldAtItsOwnTime(count: Int) {
    let minutes = (0..<count).map { Double($0 * 7 % 11 + 1) }
    let rules = minutes.indices.map { rule("s\($0)", .state("wet"), for: minutes[$0] * 60) }
    var vigil = Vigil(rules, devices: rules.map { sensor($0.device) })
    for rule in rules { vigil.hear("wet", on: rule.device) }
    vigil.hear("dry", on: "s0")
    vigil.pass(3600)
    let expected = zip(minutes, rules.map(\.device)).dropFirst().sorted { $0 < $1 }
    #expect(vigil.told.map(\.name) == expected.map(\.1))
    #expect(vigil.minutes == expected.map(\.0))
    #expect(vigil.engine.deadline == .infinity)
  }

  @Test func aLinkThatGoesDownConcernsTheDevicesBehindIt() {
    let (shed, gate) = (LinkID(Box(description: "shed")), LinkID(Box(description: "gate")))
    let devices = [sensor("a", on: shed), sensor("b", on: gate), sensor("c", on: shed)]
    var vigil = Vigil(devices.map { rule($0.name, .away) }, devices: devices)
    vigil.take([.connection(shed, .down(reason: "refused", retry: nil))])
    #expect(vigil.told.map(\.name) == ["a", "c"])
  }

  @Test func aSnoozeThatComesLaterMovesTheDeadline() {
    var vigil = Vigil(rule("left", .state("open"), for: 600))
    vigil.hear("open")
    vigil.engine.snoozes.snooze(vigil.rules, for: 3600, at: vigil.now)
    vigil.pass(600)
    #expect(vigil.engine.takeOutcomes().map(\.text) == ["left-open, as it is snoozed"])
    #expect(vigil.engine.deadline == 3600)
    vigil.engine.snoozes.snooze(vigil.rules, for: 0, at: vigil.now)
    #expect(vigil.engine.deadline == 600)
  }

  @Test func onlyNewsForTheMemoryIsARevision() {
    var vigil = Vigil(rule("heat", .limits(Limits(above: 50)), for: 60))
    var revisions: [Int] = []
    for value in ["20", "21", "60", "61", "20"] {
      let before = vigil.engine.revision
      vigil.hear(value, on: "heat")
      revisions.append(vigil.engine.revision - before)
    }
    #expect(revisions == [0, 0, 1, 0, 1])
    #expect(vigil.engine.memory == AlertMemory())
  }
}
