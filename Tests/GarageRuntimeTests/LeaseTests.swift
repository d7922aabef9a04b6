import GarageCore
import GarageRuntime
import JSON
import SimulatedWorld
import SystemKit
import Testing
import TextKit

/// Two machines and one push-button door with one reed switch, which travels for 8 s of its 10.
@Suite struct LeaseTests {
  private let server = Household("server")
  private let laptop: Household
  private let door: ReedDoor
  private let key = Path.digest(of: "left/set")

  init() {
    laptop = Household("laptop", beside: server)
    laptop.machine.wallOffset -= 86400
    door = ReedDoor(isOpen: true, in: server)
    configure(.null)
  }

  private var broker: SimulatedBroker { server.broker }

  private func configure(_ lease: JSONValue, _ extra: JSONValue = [:]) {
    for home in [server, laptop] {
      home.configure([
        "broker": ["url": "mqtt://broker", "lease": lease], "doors": [door.entry(extra)],
      ])
    }
  }

  private func finish(_ runs: Household.Run...) {
    server.world.run(for: 60) { runs.allSatisfy(\.hasEnded) }
  }

  private func close(on home: Household) throws -> Household.Run {
    try home.begin(.door(DoorCommand(.close)), ["left"])
  }

  @Test(arguments: [0, 0.001, 0.005, 0.009, 0.02, 3, 8.5])
  func twoClosesShareOnePress(gap: Seconds) throws {
    let first = try close(on: server)
    server.pass(gap)
    let second = try close(on: laptop)
    finish(first, second)
    #expect(first.codes + second.codes == [.done, .done])
    #expect((door.presses, door.height) == (1, 0))
    #expect(broker.records == [])
  }

  @Test func withoutItBothPress() throws {
    configure("off")
    let heard = server.listen(to: "garagectl/#")
    let first = try close(on: server)
    server.pass(3)
    finish(first, try close(on: laptop))
    #expect(door.presses == 2)
    #expect(heard() == [])
  }

  @Test func itCostsAPressTwoRoundTripsAndAReadNothing() throws {
    broker.latency = 0.1
    func times() throws -> [Seconds] {
      let read = try server.time { _ = try server.status() }
      let (start, before) = (server.world.now, door.presses)
      _ = try server.begin(.door(DoorCommand(.trigger)), ["left"])
      server.world.run(for: 5) { door.presses > before }
      defer { server.pass(20) }
      return [read, server.world.now - start].map { ($0 * 100).rounded() }
    }
    _ = try times()
    let with = try times()
    configure("off")
    let without = try times()
    #expect(with == [without[0], without[1] + 40])
  }

  @Test func aRefusalNamesTheMachineTheCommandAndTheTime() throws {
    try server.run(.close, "left", waits: false)
    server.pass(2)
    let run = try laptop.begin(.door(DoorCommand(.open)), ["left"])
    finish(run)
    #expect(run.codes == [.refused])
    #expect(
      run.results.first?.message
        == "left counts as moving for another 11 s, after close from server; nothing was sent")
    #expect(laptop.log.first == "left: server sent close")
  }

  @Test func aWatcherNamesTheMachineOnceAndFreesTheDoor() throws {
    let watcher = try laptop.watch()
    try server.run(.close, "left", waits: false)
    #expect(broker.records.count == 2)
    server.pass(10.5)
    #expect(!broker.records.contains { $0.contains("/lease/") })
    #expect(laptop.log.filter { $0.contains("sent") } == ["left: server sent close"])
    let presses = watcher.program.history.batches.flatMap { $0.entries["left"] ?? [] }
      .filter(\.isPress)
    #expect(presses.map(\.by) == [.machine("server")])
    #expect(try laptop.run(.open, "left") == .done)
  }

  @Test func aDoorThatHasSettledIsFreeOnAMachineThatWasRefused() throws {
    configure("on", ["travel_time": 60])
    let run = try close(on: server)
    server.pass(1)
    #expect(try laptop.run(.trigger, "left") == .refused)
    finish(run)
    #expect(try laptop.run(.open, "left", waits: false) == .done)
  }

  @Test func anOpenThatIsConfirmedOffTheBottomStillHoldsTheDoor() throws {
    try server.run(.close, "left")
    #expect(try server.run(.open, "left") == .done)
    #expect(door.height < 30)
    #expect(try laptop.run(.close, "left") == .refused)
  }

  @Test func aKilledSendersClaimHoldsTheDoorUntilItExpires() throws {
    let run = try close(on: server)
    server.world.run(for: 1) { !broker.records.isEmpty }
    run.program.process.kill()
    guard case .refused(.claimed("server", .close, let left)) = try laptop.outcome(.close) else {
      throw Failure(.usage, "it was not refused for the claim")
    }
    #expect(abs(left - 12) < 0.1 && door.presses == 0)
    server.pass(left)
    #expect(try laptop.run(.close, "left") == .done)
  }

  @Test func aSenderWithdrawsWhenItsWindowIsOver() throws {
    var options = CommandOptions(timeout: 60)
    options.waits = false
    let program = try Garagectl(on: server.machine)
    var codes: [ExitCode] = []
    try program.command(.door(DoorCommand(.close)), ["left"], options) { codes.append($0.code) }
    server.world.run(for: 1) { !broker.records.isEmpty }
    let rival = "garagectl/lease/\(key)/zzz"
    broker.publish(
      rival, #"{"sent":false,"machine":"m","verb":"open","from":"closed"}"#, retain: true)
    server.pass(3.9)
    #expect(codes == [] && broker.records.count == 2)
    server.pass(0.2)
    #expect(codes == [.unreachable] && door.presses == 0 && broker.records == [rival])
  }

  @Test func aDirectionalDoorIsTurnedRoundAndAStopClaimsNothing() throws {
    let commands = server.listen(to: "right/set")
    let entry = server.door("right", "open", ["directional": true, "payload_stop": "STOP"])
    for home in [server, laptop] {
      home.configure(["broker": ["url": "mqtt://broker", "lease": "required"], "doors": [entry]])
    }
    let closing = try server.begin(.door(DoorCommand(.close)), ["right"])
    server.pass(0.5)
    server.say("right/state", "closing")
    #expect(try laptop.run(.open, "right", waits: false) == .done)
    finish(closing)
    #expect(closing.results.first?.outcome == .unconfirmed(.superseded, .closing))
    let records = server.listen(to: "garagectl/#")
    let before = records().count
    #expect(try server.run(.stop, "right", waits: false) == .done)
    #expect(commands() == ["CLOSE", "OPEN", "STOP"] && records().count == before)
  }

  @Test func twoDoorsOnOneBoardDoNotHoldEachOther() throws {
    let doors = ["a", "b"].map {
      ReedDoor($0, isOpen: true, topic: "board", payload: $0, in: server)
    }
    for (home, door, name) in [(server, doors[0], "a"), (laptop, doors[1], "b")] {
      let entry = door.entry(["payload_open": .string(name), "payload_close": .string(name)])
      home.configure(["broker": ["url": "mqtt://broker", "lease": "on"], "doors": [entry]])
      #expect(try home.run(.close, name, waits: false) == .done)
    }
    server.pass(0.1)
    #expect(doors.map(\.presses) == [1, 1])
  }

  @Test func failedClosesCountOnEveryMachineUntilTheDoorIsSeenClosed() throws {
    door.hasObstacle = true
    #expect(try server.run(.close, "left") == .unconfirmed)
    server.pass(10)
    let phone = Household("phone", beside: server)
    phone.machine[Garagectl.configPath] = server.machine[Garagectl.configPath]
    for home in [server, laptop, phone] {
      #expect(try home.outcome(.close) == .refused(.mayStandAnywhere))
    }
    #expect(broker.records.map(broker.expiry).allSatisfy { (43100...43200).contains($0 ?? 0) })
    door.hasObstacle = false
    door.press()
    server.pass(10)
    #expect(try laptop.run(.open, "left") == .done)
    server.pass(15)
    #expect(try phone.run(.close, "left") == .done)
  }

  @Test(arguments: ["", "{", "[1]", #"{"sent":true,"machine":"m","verb":"fly","from":"open"}"#])
  func aDamagedEndlessRecordDelaysOnlyForTheStatedTime(text: String) throws {
    let payload = text.isEmpty ? String(repeating: "[", count: 100_000) : text
    for kind in ["lease", "failed"] {
      for id in ["x", "y"] { broker.retained["garagectl/\(kind)/\(key)/\(id)"] = payload }
    }
    guard case .refused(.claimed(nil, nil, let left)) = try laptop.outcome(.close) else {
      throw Failure(.usage, "it was not refused for the record")
    }
    #expect(abs(left - 13) < 0.1 && door.presses == 0)
    server.pass(left)
    #expect(try laptop.run(.close, "left") == .done)
    #expect(door.presses == 1 && !broker.records.contains { $0.contains("/lease/") })
  }

  @Test func aFloodOfRecordsDelaysNoLongerThanOne() throws {
    for id in 0..<150 { broker.retained["garagectl/lease/\(key)/\(id)"] = "?" }
    #expect(try laptop.run(.close, "left") == .refused)
    server.pass(13.1)
    #expect(try laptop.run(.close, "left") == .done)
    #expect(broker.records == [])
  }

  @Test func aWatcherGetsTheLeaseBackAfterADay() throws {
    broker.leaseSupport = .hangsUp
    let watcher = try laptop.watch()
    let device = try watcher.program.workspace.config.device(named: "left")
    func trigger() throws {
      let request = CommandRequest(
        .door(DoorCommand(.trigger)), to: device, CommandOptions(timeout: 5), by: .dashboard)
      try watcher.program.runtime?.commands.submit([request]) { _ in }
      server.pass(1)
    }
    try trigger()
    #expect(watcher.warnings.contains { $0.contains("hung up twice") })
    #expect(door.presses == 1 && broker.records == [])
    broker.leaseSupport = .full
    server.pass(86400 + 620)
    try trigger()
    #expect(door.presses == 2 && broker.records.count == 1)
  }

  @Test func aDisconnectDuringTheClaimSendsNothing() throws {
    broker.leaseSupport = .dropsRecords
    let watcher = try laptop.watch()
    let runtime = try #require(watcher.program.runtime)
    let device = try runtime.workspace.config.device(named: "left")
    let request = CommandRequest(
      .door(DoorCommand(.close)), to: device, CommandOptions(timeout: 5), by: .dashboard)
    try runtime.commands.submit([request]) { _ in }
    server.pass(0.1)
    runtime.monitor.disconnect(.broker)
    server.pass(20)
    #expect(door.presses == 0)
  }

  @Test func aRecordNeverPressesAndItsTextStaysText() throws {
    try laptop.watch()
    let record = #"{"sent":true,"machine":"a\u001b[2J\nb","verb":"close","from":"open"}"#
    server.say("garagectl/lease/\(key)/x", record)
    let run = try laptop.begin(.door(DoorCommand(.trigger)), ["left"])
    finish(run)
    #expect(run.results.first?.message.contains(#"after close from a\x1b[2J\nb;"#) == true)
    #expect(laptop.log.contains(#"left: a\x1b[2J\nb sent close"#) && door.presses == 0)
  }

  @Test(arguments: SimulatedBroker.LeaseSupport.allCases.dropFirst())
  func aBrokerWithoutALeaseWarnsOrRefuses(support: SimulatedBroker.LeaseSupport) throws {
    broker.leaseSupport = support
    configure("required")
    let refused = try close(on: server)
    #expect(server.time { finish(refused) } < 1)
    #expect(refused.codes == [.refused] && door.presses == 0)
    #expect(refused.results.first?.message.contains("has no lease") == true)
    configure("on")
    let warned = try close(on: laptop)
    finish(warned)
    #expect(warned.codes == [.done] && door.presses == 1)
    #expect(warned.warnings.count == 1 && warned.warnings[0].contains("left has no lease"))
  }

  @Test(arguments: SimulatedBroker.LeaseSupport.allCases.dropFirst())
  func findingOutThatThereIsNoneCostsOnceADay(support: SimulatedBroker.LeaseSupport) throws {
    broker.leaseSupport = support
    var warnings: [Int] = []
    for pause in [60, 86400, 0] as [Seconds] {
      let run = try server.begin(.door(DoorCommand(.trigger)), ["left"])
      finish(run)
      #expect(run.codes == [.done])
      warnings.append(run.warnings.count)
      server.pass(pause)
    }
    #expect(warnings == [1, 0, 1])
  }

  @Test(arguments: [
    (SimulatedBroker.LeaseSupport.dropsRecords, ExitCode.refused), (.hangsUp, .unreachable),
  ])
  func aLeaseThatWasGivenIsRequiredUnlessForced(
    support: SimulatedBroker.LeaseSupport, code: ExitCode
  )
    throws
  {
    #expect(try server.run(.close, "left") == .done)
    broker.leaseSupport = support
    #expect(try server.run(.open, "left") == code && door.presses == 1)
    #expect(try server.run(.open, "left", force: true) == .done && door.presses == 2)
  }

  @Test(arguments: [(true, false), (false, false), (false, true)])
  func aSightOfTheClosedDoorLiftsACloseForOtherMachines(isSeenBySender: Bool, isWatched: Bool)
    throws
  {
    if isWatched { try laptop.watch() }
    try server.run(.close, "left", waits: false)
    server.pass(20)
    if !isWatched { _ = try (isSeenBySender ? server : laptop).status() }
    server.pass(20)
    door.press()
    server.pass(20)
    #expect(try (isWatched ? server : laptop).run(.close, "left") == .done)
  }

  @Test func aDoorThatWasStoppedHalfWayIsNotClosedFromAnotherMachine() throws {
    var again = DoorCommand(.trigger)
    again.pressesAgain = true
    for _ in 1...2 { finish(try server.begin(.door(again), ["left"])) }
    server.pass(60)
    #expect(try laptop.outcome(.close) == .refused(.mayStandAnywhere) && door.presses == 2)
  }

  @Test func aSecondPressDoesNotShowThatADoorHasLeftHalfWay() throws {
    try laptop.watch()
    door.hasObstacle = true
    for _ in 1...2 {
      #expect(try laptop.run(.trigger, "left") == .done)
      server.pass(30)
      #expect(try laptop.outcome(.close) == .refused(.mayStandAnywhere))
    }
  }

  @Test(arguments: [(false, 2.0), (false, 9.5), (true, 2)])
  func onlyAMarkWithAClaimTakesACloseOver(isClaimed: Bool, time: Seconds) throws {
    let run = try close(on: laptop)
    server.pass(time)
    for isSent in isClaimed ? [false, true] : [true] {
      let record = #"{"sent":\#(isSent),"machine":"pi","verb":"trigger","from":"closed"}"#
      broker.publish("garagectl/lease/\(key)/x.1", record, retain: true, expiry: 13)
    }
    finish(run)
    #expect(run.codes == [isClaimed ? .unconfirmed : .done])
  }

  @Test func aDryRunWaitsForTheRecordsOfALateBroker() throws {
    try server.run(.close, "left", waits: false)
    (broker.retainedDelay, broker.retainedSpacing) = (0.05, 0)
    var options = CommandOptions(timeout: 5)
    options.isDryRun = true
    let run = try Household.Run(on: laptop.machine)
    try run.program.command(.door(DoorCommand(.trigger)), ["left"], options) {
      run.results.append($0)
    }
    finish(run)
    #expect(run.codes == [.refused])
  }

  @Test func oneCutIsNoDenial() throws {
    broker.leaseSupport = .hangsUp
    let run = try close(on: server)
    server.world.run(for: 1) { broker.sessions.count == 3 }
    server.world.run(for: 1) { broker.sessions.count == 2 }
    broker.leaseSupport = .full
    server.pass(1)
    #expect(broker.records.count == 2 && run.warnings == [] && door.presses == 1)
  }

  @Test(arguments: [DoorVerb.stop, .open], [true, false])
  func aWarnedCloseIsCalledOffFromAnotherMachine(verb: DoorVerb, hasStop: Bool) throws {
    let buzzer = server.listen(to: "buzzer")
    let warning: JSONValue = ["topic": "buzzer", "payload_off": "OFF"]
    configure(.null, ["close_warning": warning, "payload_stop": hasStop ? "STOP" : .null])
    let closing = try close(on: server)
    server.pass(2)
    let other = try? laptop.begin(.door(DoorCommand(verb)), ["left"])
    finish(closing)
    server.pass(1)
    #expect(closing.results.first?.outcome == .refused(.calledOff))
    #expect(other?.results.first?.message.hasSuffix("is called off") ?? (verb == .stop && !hasStop))
    #expect(door.presses == 0 && buzzer().last == "OFF" && broker.records == [])
  }

  @Test(arguments: [0, 0.003, 0.5]) func twoStopsOfAPushButtonShareOnePress(gap: Seconds) throws {
    let presses = server.listen(to: "right/set")
    let entry = server.door("right", "opening", ["payload_stop": "STOP"])
    for home in [server, laptop] { home.configure(["doors": [entry]]) }
    let first = try server.begin(.door(DoorCommand(.stop)), ["right"])
    server.pass(gap)
    let second = try laptop.begin(.door(DoorCommand(.stop)), ["right"])
    server.pass(0.5)
    server.say("right/state", "stopped")
    finish(first, second)
    #expect(presses() == ["STOP"] && first.codes + second.codes == [.done, .done])
  }

  @Test(arguments: Array(stride(from: 11.5, to: 14, by: 0.2)))
  func aCloseJustAsTheLastRecordExpiresIsConfirmed(delay: Seconds) throws {
    try server.watch()
    try server.run(.close, "left")
    try server.run(.open, "left", waits: false)
    server.pass(delay)
    #expect(try server.run(.close, "left") == .done)
  }

  @Test func aDryRunWritesNothing() throws {
    let heard = server.listen(to: "garagectl/#")
    var options = CommandOptions(timeout: 5)
    options.isDryRun = true
    var codes: [ExitCode] = []
    let program = try Garagectl(on: server.machine)
    try program.command(.door(DoorCommand(.close)), ["left"], options) { codes.append($0.code) }
    server.pass(1)
    #expect(codes == [.done] && heard() == [])
  }
}
