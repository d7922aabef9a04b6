import GarageAlerts
import GarageCore
import Testing

@Suite struct OutboxTests {
  private let start = Instant(uptime: 0, wall: 1_800_000_000)

  private func notice(_ kind: Notice.Kind, _ name: String = "left", to: [String] = ["phone"])
    -> Notice
  {
    var notice = Notice(kind, alert: name, name: name, state: "open", message: "hi", time: start)
    notice.notifiers = to
    return notice
  }

  @Test func aSlowDeliveryHoldsUpOnlyItsOwnSequel() throws {
    var outbox = Outbox()
    _ = outbox.add(notice(.alert), id: "1")
    let slow = try #require(outbox.takeDue(at: start).first)
    _ = outbox.add(notice(.clear, to: ["phone", "mail"]), id: "2")
    _ = outbox.add(notice(.alert, "right"), id: "3")
    #expect(outbox.takeDue(at: start).map { $0.id + $0.notifier } == ["2mail", "3phone"])
    #expect(outbox.deadline == .infinity)
    #expect(outbox.finish(slow, .delivered, at: start) == nil)
    #expect(outbox.takeDue(at: start).map(\.id) == ["2"])
  }

  @Test func backsOffAndGivesUpAfterADay() throws {
    var (outbox, now) = (Outbox(), start)
    var (times, lines): ([Double], [String]) = ([], [])
    _ = outbox.add(notice(.alert), id: "1")
    while !outbox.pending.isEmpty {
      now = start + max(0, outbox.deadline)
      times.append(now.uptime)
      let delivery = try #require(outbox.takeDue(at: now).first)
      if let line = outbox.finish(delivery, .deferred("down"), at: now) { lines.append(line) }
    }
    #expect(times.prefix(5) == [0, 2, 6, 14, 30])
    #expect((86400...86700).contains(now.uptime))
    #expect(
      lines == ["notifier phone will be tried again: down", "gave up telling phone \"hi\": down"])
    #expect(notice(.alert).text(at: start + 7200) == "hi (as of 2 h ago)")
  }

  @Test func isBoundedAndKeepsAlertsLongest() {
    var outbox = Outbox()
    _ = outbox.add(notice(.alert), id: "alert")
    _ = outbox.add(notice(.change, to: ["mail"]), id: "mail")
    let complaints = (0..<300).flatMap { outbox.add(notice(.change, "heat"), id: "\($0)") }
    #expect(outbox.pending.count == Outbox.capacity)
    #expect(complaints.count == 102)
    #expect(outbox.pending.prefix(3).map(\.id) == ["alert", "mail", "102"])
  }

  @Test func remindersDoNotPileUp() {
    var outbox = Outbox()
    for (id, kind) in [Notice.Kind.alert, .reminder, .reminder, .clear].enumerated() {
      _ = outbox.add(notice(kind), id: "\(id)")
    }
    #expect(outbox.pending.map(\.notice.kind) == [.alert, .clear])
  }

  @Test func survivesARestartButRunsNoCommandTwice() {
    var outbox = Outbox()
    _ = outbox.add(notice(.alert, to: ["phone", "hook"]), id: "1")
    _ = outbox.add(notice(.clear, to: ["hook"]), id: "2")
    _ = outbox.takeDue(at: start)
    let coder = InstantCoder(boot: "boot", now: start)
    var restored = Outbox(json: outbox.json(coder: coder) { $0 != "hook" }, coder: coder)
    #expect(restored.takeDue(at: start).map { $0.id + $0.notifier } == ["1phone", "2hook"])
  }
}
