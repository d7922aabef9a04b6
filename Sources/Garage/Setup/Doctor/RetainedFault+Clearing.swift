import GarageCore
import GarageMQTT
import GarageRuntime
import Platform
import SystemKit
import TextKit

extension RetainedFault {
  /// Clears it with an empty retained message, which on a command topic the door may take as a press.
  /// So it goes out as a command does: once, just after a round trip, not to a door that counts
  /// as moving, and with an entry that keeps other commands off for the travel time.
  package func clear(in session: Session, deadline: Seconds) throws(Failure) {
    let workspace = session.workspace
    guard let broker = workspace.config.broker, broker.service == nil else {
      throw Failure(.usage, "this broker keeps no retained messages that could be cleared")
    }
    let link = BrokerLink(to: broker, as: workspace.config.account, by: session.connector)
    let (loop, topic) = (session.loop, message.topic.name)
    var (isUp, isRetained) = (false, false)
    var failure: Failure?
    defer { link.close() }
    link.open(topics: [topic], deadline: deadline) { event in
      switch event {
      case .up: isUp = true
      case .message(let message):
        // A report that has replaced the stale one must stay.
        isRetained = kind == .command ? isRetained || message.isRetained : message == self.message
      case .down(let cause): failure = cause
      default: break
      }
    }
    func roundTrip() throws(Failure) {
      var isDone = false
      link.roundTrip(timeout: DoorMachine.roundTripLimit) { isDone = true }
      loop.run { isDone || failure != nil }
      if let failure { throw failure }
    }
    loop.run { isUp || failure != nil }
    // The pause is for a broker that delivers late.
    loop.wait { done in loop.after(0.3) { done(()) } }
    try roundTrip()
    guard isRetained else { return }
    if kind == .command {
      try noteAsPress(in: workspace)
      try roundTrip()
    }
    let delivery = loop.wait { link.clearRetained(on: message.topic, done: $0) }
    if case .notSent(let reason) = delivery { throw Failure(.unreachable, reason) }
    workspace.log.add("doctor: sent an empty retained message to \(topic), for \(door.name)")
    guard delivery == .delivered else {
      throw Failure(
        .unconfirmed,
        "the link ended once the message was out, as some brokers answer a denied one; check the"
          + " door and the ACLs")
    }
    isRetained = false
    link.listen(to: [topic], renewing: [topic])
    try roundTrip()
    if isRetained {
      throw Failure(.no, "it is still retained; let this user write to the topic in the ACLs")
    }
    do { try workspace.noteCleared(message.topic, of: door) } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }

  private func noteAsPress(in workspace: Workspace) throws(Failure) {
    let press = Press.unseen(
      id: "doctor-\(ThisProcess.id)", time: .now, travelTime: door.door?.travelTime ?? 0)
    let end: Seconds?
    do {
      end = try workspace.ledgers.update(door) { ledger in
        let end = ledger.movementEnd(at: .now)
        if end == nil { ledger.begin(press, .push) }
        return end
      }
    } catch {
      throw Failure(.refused, "cannot use the door's ledger: \(error)")
    }
    guard let end else { return }
    let left = (end - Clock.uptime).rounded(.up).durationText
    throw Failure(.refused, "the door counts as moving; try again in \(left)")
  }
}
