import GarageCore
import SystemKit
import TextKit
import Tinkerforge

/// The Bricklets behind a brickd. Looking changes nothing on them.
package final class BrickdSurvey {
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

  private let daemon: Brickd
  private let scheduler: any Scheduler
  private let done: (Result<[Finding], Failure>) -> Void
  private var connection: BrickdConnection?
  private var found: [BrickletUID: Finding] = [:]
  private var fault: BrickdConnection.Fault? = .silent
  @AutoCancel private var limit: Cancellable?
  @AutoCancel private var silence: Cancellable?

  /// `done` runs once all have answered, or at `deadline`, an uptime.
  @discardableResult
  package init(
    of daemon: Brickd, deadline: Seconds, on system: System,
    done: @escaping (Result<[Finding], Failure>) -> Void
  ) {
    self.daemon = daemon
    self.done = done
    scheduler = system.scheduler
    limit = scheduler.at(deadline, finish)
    connection = BrickdConnection(to: daemon, on: system, handle: handle)
  }

  private func handle(_ update: BrickdConnection.Update) {
    switch update {
    case .ready:
      fault = nil
      connection?.make(.enumerate)
    case .announced(let bricklet) where found.count < Self.mostFindings:
      found[bricklet.uid] = Finding(
        uid: bricklet.uid.description, model: bricklet.modelName, firmware: bricklet.firmware,
        use: bricklet.model?.role.rawValue)
      if bricklet.model?.role == .contact, let call = bricklet.readLevels {
        connection?.make(call) {
          self.found[bricklet.uid]?.levels = Self.levels(of: bricklet, in: $0)
        }
      }
      silence = scheduler.after(Self.quiet, finish)
    case .announced: break
    case .left(let uid): found[uid] = nil
    case .ended(let cause):
      fault = cause
      finish()
    }
  }

  private func finish() {
    connection.take()?.close()
    (limit, silence) = (nil, nil)
    if let fault { return done(.failure(fault.failure(at: daemon))) }
    guard found.isEmpty else { return done(.success(found.values.sorted { $0.uid < $1.uid })) }
    let advice = "check that one is plugged in\(daemon.silenceAdvice)"
    done(.failure(Failure(.noState, "brickd at \(daemon) named no device; \(advice)")))
  }

  private static func levels(of bricklet: Bricklet, in reply: BrickdConnection.Reply) -> [String] {
    Bricklet.channels.compactMap { try? bricklet.isHigh(channel: $0, in: reply.get()) }
      .map(BrickletEndpoint.payload(isHigh:))
  }
}
