import SimulatedWorld
import SimulationJudge

/// Mishaps that matter only in one order, which chance alone would seldom deal.
enum Ordeal: CaseIterable {
  /// A door jams, and people try it again after its travel time.
  case stuckDoor
  /// Somebody moves a door while its controller has no power.
  case movedInAPowerCut
  /// Somebody moves a door, and its controller is slow to answer the next command.
  case lateAnswer
  /// Somebody moves a door while the oldest watcher hangs in a write.
  case blockedOutput
  /// Two cron jobs give one command in the same moment.
  case twins
  /// Something stands in the doorway, and people keep trying.
  case blockedDoorway
  /// Somebody looks at a door, the remote is pressed, and a command comes just after.
  case impatience
  /// A controller dies, and the broker is slow to notice.
  case longSilence
  /// The link is lost just as a stop sets off.
  case lostStop
}

extension Episode {
  func undergo(_ ordeal: Ordeal) {
    let controller = random.pick(controllers)
    let (door, opener) = (household.doors[controller.door], controller.opener)
    recorder.tell("\(door.names[0]) undergoes: \(ordeal)")
    switch ordeal {
    case .stuckDoor:
      opener.press()
      pass(door.travelTime / 2)
      opener.halt(isJam: true)
    case .movedInAPowerCut:
      controller.powerOff(noticedAfter: 0.1)
      pass(1)
      if takes(.trigger, door.names[0]) { command(.trigger, door.names[0]) }
      opener.press()
    case .lateAnswer: opener.press()
    case .blockedOutput:
      guard runs.count(where: \.isWatcher) > 1 else { return }
      runs.first(where: \.isWatcher)?.hang(for: 90)
      pass(Judge.takeOver + 5)
      opener.press()
      pass(45)
    case .twins:
      pass(door.facts.travelTime + 1)
      let verb: Command.Verb = opener.state == .closed ? .open : .close
      for _ in 0..<2 { command(verb, random.pick(door.names)) }
    case .impatience:
      pass(2 * door.facts.travelTime)
      status(of: door.names)
      pass(random.time(0.5, 8))
      opener.press()
      pass(random.time(0.1, 8))
      command(takes(.trigger, door.names[0]) ? .trigger : .close, door.names[0])
    case .longSilence:
      controller.powerOff(noticedAfter: 200)
      restAndLook()
      command(opener.state == .closed ? .open : .close, door.names[0])
    case .lostStop:
      opener.press()
      pass(random.time(1, 5))
      command(.stop, door.names[0])?.losesLinkAtPress = true
    case .blockedDoorway:
      controller.setObstacle(true)
      opener.move(.opening)
      for _ in 0..<3 {
        pass(door.facts.travelTime + 5)
        let verb: Command.Verb =
          takes(.trigger, door.names[0]) && random.chance(0.3) ? .trigger : .close
        command(verb, door.names[0], random.pick([[], .noWait]))
      }
    }
    pass(door.facts.travelTime + 1)
    controller.powerOn()
    if ordeal == .lateAnswer { controller.stall(for: random.time(3, 8)) }
    for _ in 0..<2 {
      command(random.pick([.open, .close, .stop]), door.names[0], random.pick([[], .noWait]))
      pass(random.time(0.5, 4))
    }
  }
}
