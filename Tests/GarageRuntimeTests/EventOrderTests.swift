import GarageCore
import JSON
import SimulatedWorld
import Testing

@Suite struct EventOrderTests {
  let home = Household()

  @Test func anEventThatAnObserverPostsComesAfterItsCauseForAll() throws {
    home.configure(["doors": [home.door()]])
    let events = try #require(try home.watch().program.runtime?.events)
    var seen: [Event] = []
    let echo = events.subscribe { event, _ in
      if event == .warning("cause") { events.post([.warning("effect")]) }
    }
    var later = Optional(events.subscribe { event, _ in seen.append(event) })
    events.post([.warning("cause"), .warning("next")])
    #expect(seen == [.warning("cause"), .warning("next"), .warning("effect")])
    _ = later.take()
    withExtendedLifetime(echo) { events.post([.warning("cause")]) }
    #expect(seen.count == 3)
  }

  @Test func aCommandAndItsOutcomeStandAmongTheDoorsStates() throws {
    _ = home.listen(to: "left/set") { [home] _ in
      home.broker.publish("left/state", "opening")
      home.world.after(5) { home.broker.publish("left/state", "open") }
    }
    home.configure(["doors": [home.door()]])
    let run = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(10)
    let story = run.events.compactMap { _, event -> String? in
      switch event {
      case .state(let report): report.status.state.text
      case .command(_, .started): "started"
      case .command(_, .pressed): "pressed"
      case .command(_, .ended(let result)): "exit \(result.code.rawValue)"
      default: nil
      }
    }
    #expect(story == ["started", "closed", "pressed", "opening", "open", "exit 0"])
  }
}
