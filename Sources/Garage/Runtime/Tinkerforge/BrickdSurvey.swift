import GarageCore
import Platform
import TextKit
import Tinkerforge

/// The Bricklets behind a brickd. Looking changes nothing on them.
package struct BrickdSurvey {
  package struct Finding {
    package let uid: String
    package let model: String
    package let firmware: String
    /// `relay` or `contact`, if a door can use it.
    package let use: String?
    /// `high` or `low` for each channel of a contact.
    package fileprivate(set) var levels: [String] = []
  }

  /// The list has no end marker, so it is over after this much silence.
  private static let quiet: Seconds = 0.5
  private static let mostFindings = 1000

  package let findings: [Finding]

  /// Runs the loop until all have answered, or until `deadline`, an uptime.
  package init(of daemon: Brickd, deadline: Seconds, on loop: EventLoop) throws(Failure) {
    var found: [BrickletUID: Finding] = [:]
    var fault: BrickdConnection.Fault? = .silent
    var isOver = false
    var timers = (limit: loop.at(deadline) { isOver = true }, quiet: nil as EventLoop.Registration?)
    var connection: BrickdConnection?
    connection = BrickdConnection(to: daemon, on: loop) { event in
      switch event {
      case .ready:
        fault = nil
        connection?.make(.enumerate)
      case .announced(let bricklet) where found.count < Self.mostFindings:
        found[bricklet.uid] = Finding(
          uid: bricklet.uid.description, model: bricklet.modelName, firmware: bricklet.firmware,
          use: bricklet.model?.role.rawValue)
        if bricklet.model?.role == .contact, let call = bricklet.readLevels {
          connection?.make(call) { found[bricklet.uid]?.levels = Self.levels(of: bricklet, in: $0) }
        }
        timers.quiet?.cancel()
        timers.quiet = loop.after(Self.quiet) { isOver = true }
      case .announced: break
      case .left(let uid): found[uid] = nil
      case .ended(let cause): (fault, isOver) = (cause, true)
      }
    }
    loop.run { isOver }
    connection?.close()
    for timer in [timers.limit, timers.quiet] { timer?.cancel() }
    if let fault { throw fault.failure(at: daemon) }
    guard !found.isEmpty else {
      throw Failure(
        .noState,
        "brickd at \(daemon) named no device; check that one is plugged in\(daemon.silenceAdvice)")
    }
    findings = found.values.sorted { $0.uid < $1.uid }
  }

  private static func levels(of bricklet: Bricklet, in reply: BrickdConnection.Reply) -> [String] {
    Bricklet.channels.compactMap { try? bricklet.isHigh(channel: $0, in: reply.get()) }
      .map(BrickletLink.payload(isHigh:))
  }
}
