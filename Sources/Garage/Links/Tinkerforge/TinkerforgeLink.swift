import GarageCore
import SystemKit
import TextKit
import Tinkerforge

/// One connection to a relay or a contact. It is up only once the Bricklet has said what it is.
///
/// A contact is polled. Callbacks would need settings that all of brickd's clients share and that
/// a power cut loses, and their absence would look like a door at rest.
final class TinkerforgeLink: Link {
  private static let contactInterval: Seconds = 0.25
  private static let relayInterval: Seconds = 5
  /// The makers' advice.
  private static let replyTime: Seconds = 2.5

  private let target: BrickletEndpoint
  private let context: LinkContext
  private var report: ((LinkEvent) -> Void)?
  private var connection: BrickdConnection?
  private var isLoggedIn = false
  private var bricklet: Bricklet?
  private var channels: [Int] = []
  private var levels: [Int: Bool] = [:]
  private let timers: TimerSet
  private var deliveries: [Int: (Delivery) -> Void] = [:]
  private var serial = 0

  init(to target: BrickletEndpoint, context: LinkContext) {
    self.target = target
    self.context = context
    timers = TimerSet(on: context.scheduler)
  }

  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    self.report = report
    listen(to: topics, renewing: [])
    context.trace?("connecting to \(target)")
    let limit = timers.after(deadline - context.scheduler.uptime) { [self] in
      guard isLoggedIn else { return end(BrickdConnection.Fault.silent.failure(at: target.daemon)) }
      fail("\(target) did not answer; check its uid\(target.daemon.silenceAdvice)")
    }
    connection = BrickdConnection(to: target.daemon, on: context.system) { [self] event in
      switch event {
      case .ready: identify { limit.cancel() }
      case .left(let uid) where uid.description == target.uid: fail("\(target) was unplugged")
      case .left, .announced: break
      case .ended(let fault): end(fault.failure(at: target.daemon))
      }
    }
  }

  func listen(to topics: [String], renewing: Set<String>) {
    guard target.purpose == .contact else { return }
    channels = topics.compactMap(target.channel)
    let renewed = renewing.compactMap(target.channel)
    levels = levels.filter { channels.contains($0.key) && !renewed.contains($0.key) }
  }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    guard let bricklet, let call = bricklet.readLevels else { return }
    make(call, timeout: timeout ?? Self.replyTime) { [self] reply in
      for channel in channels {
        guard let isHigh = try? bricklet.isHigh(channel: channel, in: reply.get()) else {
          return fail("\(target) gave an answer that cannot be read")
        }
        guard levels.updateValue(isHigh, forKey: channel) != isHigh else { continue }
        let payload = Array(BrickletEndpoint.payload(isHigh: isHigh).utf8)
        report?(.message(Message(topic: target.topic(channel: channel), payload: payload)))
      }
      guard report != nil else { return }
      let isStale = connection?.stream?.isLastAnswerStale ?? false
      if isStale { roundTrip(timeout: timeout, done: done) } else { done() }
    }
  }

  func request(_ publication: Publication) {}

  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    guard let socket = connection?.stream,
      let channel = target.channel(of: publication.topic.name),
      case .pulse(let time) = publication.payload,
      let call = bricklet?.pulse(channel: channel, for: time)
    else { return done(.notSent("\(target) is not ready")) }
    socket.limitDelivery(to: DoorMachine.deliveryLimit)
    serial += 1
    let number = serial
    deliveries[number] = done
    make(call, timeout: Self.replyTime) { [self] reply in
      deliveries[number] = nil
      if deliveries.isEmpty { socket.limitDelivery(to: nil) }
      switch reply {
      case .success: done(.delivered)
      case .failure(.unknown): done(.uncertain)
      case .failure: done(.notSent("\(target) refused the pulse"))
      }
    }
  }

  func close() {
    report = nil
    connection.take()?.close()
    bricklet = nil
    timers.cancel()
    let undelivered = deliveries.values
    deliveries = [:]
    for done in undelivered { done(.uncertain) }
  }

  private func identify(done: @escaping () -> Void) {
    isLoggedIn = true
    guard let uid = BrickletUID(target.uid) else { return }
    connection?.make(.identity(of: uid)) { [self] reply in
      guard let found = try? Bricklet(uid: uid, identity: reply.get()) else {
        return fail("\(target) did not say what it is")
      }
      guard found.model?.role.rawValue == target.purpose.rawValue else {
        return fail(
          "\(target.uid) at \(target.daemon) is not a \(target.purpose.rawValue), but:"
            + " \(found.modelName); find the right uid with `garagectl discover --brickd HOST`")
      }
      context.trace?("found \(found.modelName), firmware \(found.firmware)")
      bricklet = found
      done()
      pollLater()
      report?(.up)
    }
  }

  private func pollLater() {
    timers.after(target.purpose == .contact ? Self.contactInterval : Self.relayInterval) { [self] in
      roundTrip(timeout: nil, done: pollLater)
    }
  }

  private func make(
    _ call: Call, timeout: Seconds, replied: @escaping (BrickdConnection.Reply) -> Void
  ) {
    let limit = timers.after(timeout) { [self] in
      fail("lost \(target): no answer within \(timeout.durationText)")
    }
    connection?.make(call) { reply in
      limit.cancel()
      replied(reply)
    }
  }

  private func fail(_ message: String) { end(Failure(.unreachable, message)) }

  private func end(_ failure: Failure) {
    let report = report
    close()
    report?(.down(failure))
  }
}
