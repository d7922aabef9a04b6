import SimulatedWorld
import SimulationJudge

/// A day on which nothing goes wrong. People use their remotes and garagectl by turns, and nobody
/// presses a moving door but to stop it.
extension Episode {
  func liveHealthyDay() {
    let (hasWatcher, isWatcherFickle) = random.pick([
      (false, false), (false, false), (true, false), (true, true),
    ])
    if hasWatcher { startWatcher() }
    pass(Judge.takeOver)
    for _ in 0..<Self.steps {
      let controller = random.pick(controllers)
      if random.chance(0.4) {
        recorder.tell("somebody presses the remote of \(household.doors[controller.door].names[0])")
        controller.opener.press()
        rest(controller)
      }
      use(controller)
      rest(controller)
      if random.chance(0.03) { editConfig() }
      if isWatcherFickle, random.chance(0.1) {
        if let watcher = runs.first(where: \.isWatcher) {
          watcher.interrupt()
        } else {
          startWatcher()
        }
        pass(Judge.takeOver)
      }
      dropLog()
    }
  }

  private func use(_ controller: Controller) {
    let (opener, name) = (controller.opener, random.pick(household.doors[controller.door].names))
    let (across, there): (Command.Verb, Command.Verb) =
      opener.state == .closed ? (.open, .close) : (.close, .open)
    switch Int.random(in: 0..<100, using: &random) {
    case 0..<35: finish(status(of: [name]))
    case 35..<50: finish(command(there, name, random.pick([[], .noWait])))
    case 50..<60 where takes(.stop, name):
      recorder.tell("somebody presses the remote of \(name), and thinks better of it")
      opener.press()
      pass(random.time(2, 4))
      finish(command(.stop, name, random.pick([[], [], .noWait])))
      rest(controller)
      if opener.state == .stopped { opener.press() }
    case 60..<65 where takes(.trigger, name): finish(command(.trigger, name))
    default: finish(command(across, name, random.pick([[], [], .noWait])))
    }
  }

  private func finish(_ run: Run?) { world.run(for: 120) { run?.process.state == .dead } }

  /// Until the door stands, and then for a moment or for a good while.
  private func rest(_ controller: Controller) {
    pass(controller.firmware.alarmTime + 0.5)
    world.run(for: 60) { !controller.opener.isMoving }
    pass(random.chance(0.3) ? random.time(1, 10) : random.time(10, 70))
  }
}
