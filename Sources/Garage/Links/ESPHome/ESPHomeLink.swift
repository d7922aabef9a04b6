import ESPHome
import GarageCore
import SystemKit
import TextKit

/// One connection to an ESPHome device, for all of its entities. It is up once their states are in.
final class ESPHomeLink: Link {
  /// How often a quiet link is pinged, and how long an answer may take.
  private static let pingInterval: Seconds = 5

  private let device: ESPHomeDevice
  private let context: LinkContext
  private let timers: TimerSet
  private var report: ((LinkEvent) -> Void)?
  private var connection: ESPHomeConnection?
  private var sweeper: Sweeper?
  private var topics: [String] = []
  private var entities: [String: Entity] = [:]
  /// The topics whose messages depend on each entity.
  private var listeners: [Entity.ID: [String]] = [:]
  /// The last payload on each topic. Nil until the link is up.
  private var reported: [String: [UInt8]]?
  private var deliveries: [(Delivery) -> Void] = []

  private var inventory: Inventory { connection?.inventory ?? Inventory() }

  init(to device: ESPHomeDevice, context: LinkContext) {
    self.device = device
    self.context = context
    timers = TimerSet(on: context.scheduler)
  }

  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    self.topics = topics
    self.report = report
    context.trace?("connecting to \(device)")
    let limit = timers.after(deadline - context.scheduler.uptime) { [self] in
      if let connection { end(connection.silence) }
    }
    let made = ESPHomeConnection(to: device, on: context.system) { [self] update in
      switch update {
      case .listed: takeInventory { limit.cancel() }
      case .pong: sweeper?.notePong()
      case .state(let id):
        publish(
          listeners[id] ?? [], repeating: id.kind != .cover && sweeper?.isAsking == false ? id : nil
        )
        sweeper?.noteState(of: id)
        askForForgottenCovers(beside: id)
      case .ended(let failure): end(failure)
      }
    }
    connection = made
    sweeper = Sweeper(on: made, context.scheduler)
  }

  func listen(to topics: [String], renewing: Set<String>) {
    let isNew = topics != self.topics
    self.topics = topics
    guard reported != nil, isNew || !renewing.isEmpty else { return }
    let (kept, events) = (Set(topics).subtracting(renewing), resolveTopics() + identities)
    reported = reported?.filter { kept.contains($0.key) }
    timers.after(0) { [self] in
      for event in events { report?(event) }
      roundTrip(timeout: nil) { [self] in publish(self.topics) }
    }
  }

  /// The states that brought the link up were such a round trip. They are reported just after `up`.
  func catchUp(done: @escaping () -> Void) { timers.after(0, done) }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    guard reported != nil else { return }
    let limit = fail(after: timeout ?? Self.pingInterval)
    sweep { [self] in
      limit.cancel()
      let isStale = connection?.stream?.isLastAnswerStale ?? false
      if isStale { roundTrip(timeout: timeout, done: done) } else { done() }
    }
  }

  func request(_ publication: Publication) {}

  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    guard reported != nil, let connection, let socket = connection.stream else {
      return done(.notSent("\(device) is not ready"))
    }
    let request: Request
    do { request = try self.request(for: publication) } catch {
      return done(.notSent("\(device) \(error.message)"))
    }
    socket.limitDelivery(to: DoorMachine.deliveryLimit)
    guard connection.send(request) else { return done(.notSent("\(device) is not ready")) }
    deliveries.append(done)
    // A command has no reply, but the device reads its messages in order.
    let limit = fail(after: DoorMachine.roundTripLimit)
    sweeper?.add { [self] in
      limit.cancel()
      if deliveries.count == 1 { socket.limitDelivery(to: nil) }
      deliveries.removeFirst()(.delivered)
    }
  }

  func close() {
    // A device has room for only four or five clients, and frees ours sooner if it is told.
    if reported != nil, deliveries.isEmpty { connection?.send(.disconnect) }
    report = nil
    reported = nil
    timers.cancel()
    sweeper.take()?.cancel()
    connection.take()?.close()
    while !deliveries.isEmpty { deliveries.removeFirst()(.uncertain) }
  }

  private func takeInventory(done: @escaping () -> Void) {
    let info = inventory.info
    context.trace?("found \(info.name.quoted), ESPHome \(info.version.quoted)")
    _ = resolveTopics()
    sweep { [self] in
      done()
      for event in resolveTopics() + identities { report?(event) }
      guard report != nil else { return }
      reported = [:]
      pingLater()
      report?(.up)
      // A door comes last, so that a sensor that obstructs it is known first.
      let isCover = { (topic: String) in self.entities[topic]?.id.kind == .cover }
      publish(topics.filter { !isCover($0) } + topics.filter(isCover))
    }
  }

  /// Returns the refusals of the topics that name no entity.
  private func resolveTopics() -> [LinkEvent] {
    let inventory = inventory
    (entities, listeners) = ([:], [:])
    return topics.compactMap { topic in
      guard let channel = Channel(name: topic) else { return nil }
      do throws(Failure) {
        let entity = try inventory.find(channel)
        entities[topic] = entity
        for id in inventory.parts(of: entity) { listeners[id, default: []].append(topic) }
        return nil
      } catch {
        return .refused(device.stateTopic(of: channel), cause: "\(device) \(error.message)")
      }
    }
  }

  /// A device has many addresses, and a cover two names. Its door must still have one lock.
  private var identities: [LinkEvent] {
    let info = inventory.info
    return entities.compactMap { topic, entity in
      guard [.cover, .button, .switch].contains(entity.id.kind), let channel = Channel(name: topic)
      else { return nil }
      let parts = [
        info.name, info.macAddress, "\(device.port) \(entity.id.device) \(entity.id.key)",
      ]
      return .identified(device.commandTopic(of: channel), as: parts.joined(separator: " "))
    }
  }

  private func sweep(done: @escaping () -> Void) {
    let (all, states) = (Set(listeners.keys), inventory.states)
    sweeper?.add(
      requiring: all.filter {
        $0.kind == .cover || ($0.kind == .binarySensor && states[$0] != nil)
      },
      expecting: all.filter { reported == nil || states[$0] != nil }, done: done)
  }

  /// A cover's state is forgotten when its controller syncs, and need not come again by itself.
  private func askForForgottenCovers(beside id: Entity.ID) {
    let ids = (listeners[id] ?? []).compactMap { entities[$0]?.id }
    if ids.contains(where: { $0.kind == .cover && inventory.states[$0] == nil }) {
      roundTrip(timeout: nil) {}
    }
  }

  /// Reports what has changed on these topics. A sensor that is `repeating` its state is news too.
  private func publish(_ topics: [String], repeating: Entity.ID? = nil) {
    for topic in topics where reported != nil {
      guard let entity = entities[topic],
        let message = inventory.message(about: entity, on: Topic(topic, on: LinkID(device))),
        reported?.updateValue(message.payload, forKey: topic) != message.payload
          || entity.id == repeating
      else { continue }
      report?(.message(message))
    }
  }

  private func request(for publication: Publication) throws(Failure) -> Request {
    guard let channel = device.channel(ofCommandTopic: publication.topic.name) else {
      throw Failure(.usage, "takes no such command")
    }
    let (entity, word) = (try inventory.find(channel), publication.payload.text)
    switch (channel.role, word) {
    case (.cover, _) where entity.id.kind != .cover:
      throw Failure(.usage, "has only a contact for this door; give it a --button")
    case (.button, _): return .press(entity.id)
    case (.switch, _): return .turn(entity.id, on: word == "on")
    case (.cover, "open"), (.cover, "100"): return .move(entity.id, to: 1)
    case (.cover, "close"), (.cover, "0"): return .move(entity.id, to: 0)
    case (.cover, "stop"):
      guard entity.traits.contains(.stop), !Firmware(inventory).stopsByPressing else {
        throw Failure(.usage, "has no real stop; remove stop from the door's esphome")
      }
      return .stop(entity.id)
    default:
      guard entity.traits.contains(.position), let percent = Float(word) else {
        throw Failure(.usage, "cannot send this cover to a position")
      }
      return .move(entity.id, to: percent / 100)
    }
  }

  private func pingLater() {
    timers.after(Self.pingInterval) { [self] in
      let limit = fail(after: Self.pingInterval)
      sweeper?.add { [self] in
        limit.cancel()
        pingLater()
      }
    }
  }

  private func fail(after timeout: Seconds) -> Cancellable {
    timers.after(timeout) { [self] in
      end(Failure(.unreachable, "lost \(device): no answer within \(timeout.durationText)"))
    }
  }

  private func end(_ failure: Failure) {
    let report = report
    reported = nil
    close()
    report?(.down(failure))
  }
}
