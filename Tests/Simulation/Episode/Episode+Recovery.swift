import SimulatedWorld
import SimulationJudge

extension Episode {
  /// The faults end, and somebody works each door by hand. From then on every command must work.
  func recover() {
    isRecovering = true
    recorder.tell("the faults end")
    restAndLook()
    for (controller, door) in zip(controllers, household.doors) {
      controller.setObstacle(false)
      controller.opener.travelTime = min(door.travelTime, door.longestHealthyTravel)
      controller.opener.move(controller.opener.state == .open ? .closing : .opening)
    }
    let settling = household.doors.map { $0.facts.travelTime + $0.facts.settleTime + 1 }.max() ?? 0
    pass(settling)
    for way in [States.opening, .closing] {
      for controller in controllers { controller.opener.move(way) }
      pass(settling)
      // As a refusal advises. A switch at the top cannot show in any other way where the door is.
      for door in household.doors where door.facts.sensing == .topSwitch && way == .opening {
        let run = status(of: door.names)
        world.run(for: 60) { run?.process.state == .dead }
      }
    }
    // A door that a watcher saw late at its other end counts as moving from then.
    pass(settling)
    let hasWatcher = runs.contains { $0.watched == [] }
    let able = controllers.filter {
      !$0.firmware.leavesStaleStore && ($0.firmware.isReadable || hasWatcher)
    }
    for verb in [Command.Verb.open, .close] {
      for controller in able {
        poll(controller)
        pass(0.2)
        // A door that is only assumed closed stays barred after two failed closes.
        let isBarred = verb == .close && controller.firmware.sensing == .topSwitch
        let name = random.pick(household.doors[controller.door].names)
        let run = command(verb, name, isBarred ? .force : [])
        world.run(for: 120) { run?.process.state == .dead }
      }
      pass(settling)
    }
  }
}
