import TextKit

extension DoorOutcome {
  /// One line for the user and the log. `status` is the door's as the command ends.
  package func message(for device: Device, verb: DoorVerb, status: DeviceStatus? = nil) -> String {
    let (name, sensing) = (device.name, status?.settings.sensing ?? device.door?.sensing)
    func shown(_ state: DoorState) -> String {
      if sensing == .guess {
        return "\(state.rawValue) (assumed: its controller has no sensor for that)"
      }
      let isAssumed = state == .closed && sensing == .topSwitch
      return state.rawValue
        + (isAssumed ? " (assumed: its one switch only tells that it is not at the top)" : "")
    }
    switch self {
    case .confirmed(_, isOnlyOffTheBottom: true):
      return "\(name) is open: it has left the bottom, which is all that its one switch can tell"
    case .confirmed(let state, _): return "\(name) is \(shown(state))"
    case .reached(let position): return "\(name) is \(position.rounded().plainText)% open"
    case .alreadyAt(let position):
      return "\(name) is already \(position.rounded().plainText)% open; nothing was sent"
    case .already(let state) where verb == .stop:
      return "\(name) is \(shown(state)) and not moving; nothing was sent"
    case .already(let state): return "\(name) is already \(shown(state)); nothing was sent"
    case .underWay: return "\(name) is already on its way; nothing was sent"
    case .sent where verb == .trigger: return "\(name) was pressed once"
    case .sent: return "\(name) was told to \(verb.rawValue); not waiting for it to confirm"
    case .sentBlind: return "\(name) was told to stop; its state cannot show whether it was moving"
    case .unanswered:
      return "\(name) was asked for its state and did not answer, so its last one may be old;"
        + " check its network; nothing was sent"
    case .mayBeOffline:
      return "\(name) was last heard offline; if you can see that it is back, use --force; nothing"
        + " was sent"
    case .unmeasured:
      return "\(name) is only assumed closed: no sensor shows that it is down; go and look, or"
        + " accept that with `garagectl edit \(name) --assume-closed true`; nothing was sent"
    case .wouldSend(let publication): return "\(name): would send \(publication.summary)"
    case .noState(let state):
      return DeviceStatus.absence(of: device, in: state.rawValue, fault: status?.fault)
        + "; nothing was sent"
    case .unreachable(let reason): return "\(name): \(reason); nothing was sent"
    case .vetoed(let failure): return "\(name): \(failure.message); nothing was sent"
    case .refused(let refusal):
      return "\(name) \(refusal.reason(for: verb, sensing: sensing)); nothing was sent"
    case .unconfirmed(let failure, let state):
      return "\(name) \(failure.reason(for: verb, in: state, of: device))"
    }
  }
}

extension Refusal {
  /// It suggests `--force` only where nothing else can work: whoever reads it cannot see the door.
  fileprivate func reason(for verb: DoorVerb, sensing: Sensing?) -> String {
    func byHand(_ end: DoorVerb) -> String {
      guard end == .open || (sensing != .topSwitch && sensing != .guess) else {
        return "go and look, then use --force, since no sensor can show it closed"
      }
      return "go and look, \(end.rawValue) it with its own button, and let `garagectl status`"
        + " see it \(end.target?.rawValue ?? "")"
    }
    switch self {
    case .busy(let earlier, let left, let machine):
      let command = earlier == .trigger && machine == nil ? "a press" : earlier.rawValue
      return "counts as moving for another \(left.rounded(.up).durationText),"
        + " after \(command)\(machine.map { " from \($0)" } ?? "")"
    case .claimed(let machine?, let command?, let left):
      return "is held by \(machine), which claimed its lease for \(command.rawValue) and may have"
        + " sent that; try again in \(left.rounded(.up).durationText)"
    case .claimed(_, _, let left):
      return "is held by a damaged record in its lease; try again in"
        + " \(left.rounded(.up).durationText)"
    case .noLease(let reason): return "has no lease, and needs one: \(reason)"
    case .moving(let state):
      return state.isKnown ? "is \(state.rawValue)" : "last said that it moves"
    case .mayBeMoving(let left):
      return
        "counts as moving for another \(left.rounded(.up).durationText), as it has just set off"
    case .obstructed: return "is obstructed: clear the doorway"
    case .mayBeObstructed:
      return "may be obstructed, as its sensor says neither of its words; if the doorway is clear,"
        + " set payload_clear to what it says"
    case .failedTwice: return "has had two unconfirmed closes within 12 hours: " + byHand(.close)
    case .mayStandAnywhere:
      return "may stand half way after the last press, so that the next would move it the wrong"
        + " way: " + byHand(verb)
    case .unsafeFrom(let state):
      return "is \(state.rawValue), and from there a push button may move it either way:"
        + " go and look, then move it with its own button"
    case .alreadyToldToStop:
      return "was already told to stop in this movement, and a second press could restart it"
    case .willClose(let left):
      return "will start to close in \(left.rounded(.up).durationText), and its controller cannot"
        + " cancel its Closing Delay: keep clear, and stop it once it moves"
    case .mayStandStill(let state):
      return "is \(state.rawValue) as far as can be told, but may stand still, and then a press"
        + " would start it"
    case .wentWrong(let state):
      return "was already told to \(verb.rawValue), but is \(state.rawValue); go and look"
    case .pressedMeanwhile: return "was pressed by somebody else while this command waited"
    case .calledOff: return "was left alone, as a stop or open came during the warning"
    case .held(let term): return "is held \(term)"
    case .barred(let cause):
      let event = cause == .calledOff ? "was called off" : "was not confirmed"
      let isMeasured = sensing != .topSwitch && sensing != .guess
      return "is closed by no rule until it has been seen closed, since its last close \(event):"
        + " go and look, then close it " + (isMeasured ? "yourself" : "with `garagectl close`")
    case .unwarned:
      return "gives no warning before it closes; give it a close_warning, or make the rule unwarned"
    case .noLedger(let reason): return "cannot be kept to one command at a time: \(reason)"
    case .cancelled: return "was left alone, as the command was cancelled"
    case .guarded(let reason): return "was left alone: \(reason)"
    }
  }
}

extension DoorFailure {
  fileprivate func reason(for verb: DoorVerb, in state: DoorState, of device: Device) -> String {
    let (verb, now) = (verb.rawValue, state.rawValue)
    let travel = (device.door?.travelTime ?? 0).durationText
    switch self {
    case .reversed where verb == "stop": return "went the other way instead, and is \(now)"
    case .reversed: return "reversed, and is \(now); something may be in its way"
    case .stopped: return "stopped on its way; something may be in its way"
    case .wentOffline: return "went offline before it confirmed \(verb); go and look"
    case .ignored where device.commandTopic?.link.has(.brokered) == true:
      return "is still \(now) after \(travel) and did not react; check its command_topic and"
        + " payloads, and that the broker's ACLs let this account publish there"
    case .tooSlow where !state.isKnown:
      return "did not confirm \(verb) within \(travel), and its state is \(now); go and look"
    case .ignored, .tooSlow:
      return "is still \(now) after \(travel); it may be stuck, or need a longer travel_time"
    case .unmeasured:
      return "is assumed closed, as no sensor shows that it is down; go and look, or accept that"
        + " with `garagectl edit \(device.name) --assume-closed true`"
    case .superseded: return "did not confirm \(verb): another command took over"
    case .undelivered:
      return "may or may not have got the command: the link failed just then, and it is not resent"
    case .interrupted: return "may still be moving: stopped waiting for it to confirm \(verb)"
    }
  }
}
