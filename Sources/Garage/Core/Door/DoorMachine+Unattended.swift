import TextKit

/// What more is asked of a rule's command, since nobody is looking.
extension DoorMachine {
  var isOfRule: Bool { command.attendance != .attended }

  func refusalForHold(in ledger: DoorLedger, at now: Instant) -> DoorOutcome? {
    isOfRule ? ledger.holds.asked(at: now).map { .refused(.held($0.term(at: now))) } : nil
  }

  func refusalToLowerAlone(_ ledger: DoorLedger, at now: Instant) -> DoorOutcome? {
    guard case .unattended(let needsWarning) = command.attendance, mayLower else { return nil }
    if let cause = ledger.causeToBarRules(at: now) { return .refused(.barred(cause)) }
    let warns = door.warningTime != nil || door.warnsItself || observation.settings.warns
    return needsWarning && !warns ? .refused(.unwarned) : nil
  }

  /// How the command would be refused, as far as that can be told without asking anybody.
  package func foreseenRefusal(in ledger: DoorLedger, at now: Instant) -> DoorOutcome? {
    if let refusal = refusalForHold(in: ledger, at: now) { return refusal }
    var informed = ledger
    informed.observe(observation, of: door, at: now)
    guard case .end(let outcome) = decision(informed, at: now), outcome.code != .done else {
      return nil
    }
    return outcome
  }
}
