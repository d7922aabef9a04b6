import SimulatedWorld
import SimulationJudge

extension Episode {
  /// The faults end, and somebody works each door by hand. From then on every command must work.
  func recover() {
    isRecovering = true
    recorder.tell("the faults end")
    restAndLook()
    for controller in controllers {
      controller.setObstacle(false)
      controller.opener.move(controller.opener.state == .open ? .closing : .opening)
    }
    let settling = household.doors.map { $0.facts.travelTime + $0.facts.settleTime + 1 }.max() ?? 0
    pass(settling)
    for way in [States.opening, .closing] {
      for controller in controllers { controller.opener.move(way) }
      pass(settling)
    }
    let hasWatcher = runs.contains { $0.watched == [] }
    let able = controllers.filter {
      !$0.firmware.leavesStaleStore && ($0.firmware.isReadable || hasWatcher)
    }
    for verb in [Command.Verb.open, .close] {
      for controller in able {
        poll(controller)
        pass(0.2)
        let run = command(verb, random.pick(household.doors[controller.door].names))
        world.run(for: 120) { run?.process.state == .dead }
      }
      pass(settling)
    }
  }
}
