import SimulatedWorld
import SimulationJudge

/// What the rest of the family does, on any day.
enum Habit: CaseIterable {
  case wallButton, hubPress, hubPoll, webPress, obstacle, startWatcher, endWatcher, editConfig
}

/// What goes wrong.
enum Mishap: CaseIterable {
  case jam, sensorFails, controllerDies, controllerReboots, controllerStalls
  case brokerRestarts, brokerLosesStore, brokerStaysDown
  case linkCut, linkFrozen, lag, watcherLags
  case kill, interrupt, stopProcess, suspendMachine, reboot
  case outputBlocks, clockSteps
}

extension Episode {
  func act(_ habit: Habit) {
    let controller = random.pick(controllers)
    let (firmware, name) = (controller.firmware, household.doors[controller.door].names[0])
    switch habit {
    case .wallButton:
      recorder.tell("somebody presses the wall button or remote of \(name)")
      controller.opener.press()
    case .hubPress:
      recorder.tell("a hub presses \(name)")
      recorder.publish(random.pick(firmware.hubPresses), pressing: controller.door)
    case .hubPoll: poll(controller)
    case .webPress:
      recorder.tell("a hub presses \(name), but not through the broker")
      controller.pulseRelay()
    case .obstacle:
      recorder.tell("\(name)'s doorway is \(controller.opener.isBlocked ? "cleared" : "blocked")")
      controller.setObstacle(!controller.opener.isBlocked)
    case .startWatcher: if runs.count(where: \.isWatcher) < 3 { startWatcher() }
    case .endWatcher: if random.chance(0.5) { runs.first(where: \.isWatcher)?.interrupt() }
    case .editConfig: editConfig()
    }
  }

  func poll(_ controller: Controller) {
    guard !controller.firmware.hubPolls.isEmpty else { return }
    recorder.publish(random.pick(controller.firmware.hubPolls), pressing: nil)
  }

  func strike(_ mishap: Mishap) {
    let controller = random.pick(controllers)
    let name = household.doors[controller.door].names[0]
    let length = random.time(0.05, random.pick([0.5, 4, 12, 25]))
    // The newest process is the likeliest to be in the middle of something.
    let run = runs.isEmpty ? nil : random.chance(0.5) ? runs.last : random.pick(runs)
    switch mishap {
    case .jam: controller.opener.halt(isJam: true)
    case .sensorFails: controller.failReading()
    case .controllerDies, .controllerReboots:
      recorder.tell("\(name)'s controller loses power")
      controller.powerOff(noticedAfter: random.time(0, random.pick([0.1, 10])))
      world.after(mishap == .controllerDies ? 5 * length : length / 4, controller.powerOn)
    case .controllerStalls:
      recorder.tell("\(name)'s Wi-Fi stalls until \((world.now + length).clock)")
      controller.stall(for: length)
    case .brokerRestarts, .brokerLosesStore, .brokerStaysDown:
      restartBroker(
        after: mishap == .brokerStaysDown ? length : 0, losing: mishap == .brokerLosesStore)
    case .linkCut: run?.cutLink()
    case .linkFrozen: run?.freeze(for: length)
    case .lag: run?.lag(for: length)
    case .watcherLags: for run in runs where run.isWatcher { run.lag(for: length) }
    case .kill: run?.kill()
    case .interrupt: run?.interrupt()
    case .stopProcess: run?.suspend(for: random.chance(0.1) ? 35 : length)
    case .outputBlocks: run?.hang(for: random.chance(0.2) ? 35 : length)
    case .clockSteps: stepClock()
    case .suspendMachine:
      let sleep = random.pick([length, 40])
      for run in runs {
        run.suspend(for: sleep)
        if sleep > 30 { run.cutLink() }
      }
      pass(sleep)
    case .reboot:
      let watchers = runs.count(where: \.isWatcher)
      recorder.tell("the machine reboots")
      machine.reboot()
      recorder.record.reboots.append(world.now)
      // A machine with no clock of its own starts at any time.
      if random.chance(0.3) { stepClock() }
      pass(length)
      for _ in 0..<watchers { startWatcher() }
    }
  }

  private func stepClock() {
    let step = random.pick([-1.0, 1]) * random.pick([5, 3600, 400.0 * 86400])
    recorder.tell("the wall clock steps by \(Int(step)) s")
    machine.wallOffset += step
    if step > 0 { recorder.record.clockAdvances.append(world.now) }
  }

  private func restartBroker(after delay: Time, losing: Bool) {
    guard world.broker.isRunning else { return }
    recorder.tell("the broker restarts\(losing ? " with an old store, or none" : "")")
    world.broker.stop()
    recorder.record.hub.restarts.append(world.now)
    let current = recorder.store
    if losing { recorder.loseStore(for: random.pick([savedStore, Recorder.Store()])) }
    savedStore = current
    world.after(delay, world.broker.start)
  }
}
