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
    outbox.add(notice(.alert), id: "1")
    let slow = try #require(outbox.takeDue(at: start).first)
    outbox.add(notice(.clear, to: ["phone", "mail"]), id: "2")
    outbox.add(notice(.alert, "right"), id: "3")
    #expect(outbox.takeDue(at: start).map { $0.id + $0.notifier } == ["2mail", "3phone"])
    #expect(outbox.deadline == .infinity)
    #expect(outbox.finish(slow, .delivered, at: start) == nil)
    #expect(outbox.takeDue(at: start).map(\.id) == ["2"])
  }

  @Test func backsOffAndGivesUpAfterADay() throws {
    var (outbox, now) = (Outbox(), start)
    var (times, lines): ([Double], [String]) = ([], [])
    outbox.add(notice(.alert), id: "1")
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

  @Test func isBoundedAndSumsUpWhatItCannotHold() {
    var outbox = Outbox()
    outbox.add(notice(.alert), id: "alert")
    outbox.add(notice(.change, to: ["mail"]), id: "mail")
    for number in 0..<1000 {
      outbox.add(notice(.change, "heat"), id: "\(number)")
      #expect(outbox.pending.count <= Outbox.capacity)
    }
    #expect(outbox.pending.prefix(2).map(\.id) == ["alert", "mail"])
    #expect(outbox.pending.reduce(0) { $0 + $1.notice.count } == 1002)
    #expect(
      outbox.pending[2].notice.message == "991 notices about heat were held up; the last is: hi")
  }

  /// Whatever is merged, each device's last notice is of the kind that it was.
  @Test(arguments: [3, 40, 150, 400]) func aMergedQueueEndsOnTheTruth(devices: Int) {
    var (outbox, truth) = (Outbox(), [String: Notice.Kind]())
    for step in 0..<500 {
      let name = "s\((step * step / 7 + step) % devices)"
      let kind: Notice.Kind = truth[name] == .alert ? .clear : .alert
      truth[name] = kind
      outbox.add(notice(kind, name), id: "\(step)")
    }
    var last: [String: Notice.Kind] = [:]
    for delivery in outbox.pending {
      for name in delivery.notice.names { last[name] = delivery.notice.kind }
    }
    #expect(last == truth && outbox.pending.count <= Outbox.capacity)
  }

  @Test func anUrgentNoticeWaitsBehindNoOtherAndKeepsTheLastWord() throws {
    var outbox = Outbox()
    for name in ["left", "a", "b", "c", "d"] { outbox.add(notice(.change, name), id: name) }
    let slow = try #require(outbox.takeDue(at: start).first)
    outbox.add(notice(.clear), id: "old")
    var urgent = notice(.alert)
    urgent.priority = .urgent
    outbox.add(urgent, id: "urgent")
    #expect(outbox.takeDue(at: start).map(\.id) == ["urgent"])
    _ = outbox.finish(slow, .deferred("down"), at: start)
    #expect(outbox.pending.filter { $0.notice.name == "left" }.map(\.id) == ["urgent"])
    #expect(outbox.takeOutcomes().map(\.kind) == [.held, .held])
  }

  @Test func remindersDoNotPileUp() {
    var outbox = Outbox()
    for (id, kind) in [Notice.Kind.alert, .reminder, .reminder, .clear].enumerated() {
      outbox.add(notice(kind), id: "\(id)")
    }
    #expect(outbox.pending.map(\.notice.kind) == [.alert, .clear])
  }

  @Test func survivesARestartButRunsNoCommandTwice() {
    var outbox = Outbox()
    outbox.add(notice(.alert, to: ["phone", "hook"]), id: "1")
    outbox.add(notice(.clear, to: ["hook"]), id: "2")
    _ = outbox.takeDue(at: start)
    let coder = InstantCoder(boot: "boot", now: start)
    var restored = Outbox(json: outbox.json(coder: coder) { $0 != "hook" }, coder: coder)
    #expect(restored.takeDue(at: start).map { $0.id + $0.notifier } == ["1phone", "2hook"])
  }
}
