import SimulationJudge
import Testing

/// The hub's counts can rise.
@Suite struct HubJudgeTests {
  private var record = Record()

  /// A watcher says `closed` until 20 s. The hub may open, and asks for that at 10 s.
  init() {
    record.doors = [DoorRecord(name: "left", travelTime: 5)]
    record.processes = [ProcessRecord(watching: [0], start: 0)]
    record.end = 100
    (record.hub.allowed, record.hub.orders) = ([.open], [(0, .open, 10), (0, .close, 10)])
    record.hub.words = [(0, 0, true, 1), (0, 0, false, 20)]
  }

  private var faults: [Fault] {
    Judge.verdict(on: record).findings.map(\.fault).filter { $0 == .hubCommand || $0 == .hubMirror }
  }

  private mutating func obey(_ verb: Command.Verb, at time: Time) {
    record.hub.commands.append(record.commands.count)
    record.commands.append(Command(verb, door: 0, by: 0, at: time, timeout: 5))
  }

  @Test mutating func aCommandIsObeyedOnceInTimeAndIfAllowed() {
    obey(.open, at: 13)
    #expect(faults == [.hubCommand])
    obey(.open, at: 10.1)
    #expect(faults.count == 1)
    obey(.open, at: 10.2)
    obey(.close, at: 10.2)
    #expect(faults.count == 3)
  }

  @Test mutating func closedNeedsALivingWatcherThatSaysSo() {
    record.hub.closed = [(0, 15), (0, 20.5)]
    #expect(faults == [])
    record.hub.closed.append((0, 25))
    #expect(faults == [.hubMirror])
    record.processes[0].end = 12
    #expect(faults.count == 3)
  }
}
