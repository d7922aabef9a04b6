import SimulatedWorld
import SimulationJudge

/// The board that runs a firmware: it senses an opener, works its button, and talks to the broker.
final class Controller {
  let door: Int
  let firmware: Firmware
  let opener: Opener
  /// How often a contact bounces as it changes.
  var bounceRate: Double = 0
  private let recorder: Recorder
  private var session: SimulatedBroker.Session?
  private(set) var isPowered = false
  /// Counts the boots and connections, so that what was queued ends with them.
  private var life = 0
  private var bootTime: Time = 0
  private var owesWill = false
  /// Until then its Wi-Fi passes nothing on.
  private var stalledUntil: Time = 0
  private var queues: (incoming: Time, outgoing: Time) = (0, 0)
  private var sensed: Sensed
  /// The last state that reached the broker, which Adafruit IO keeps.
  private var lastReports: [Report] = []

  private var world: World { recorder.world }
  private var name: String { recorder.record.doors[door].name }

  init(of door: Int, _ firmware: Firmware, _ opener: Opener, _ recorder: Recorder) {
    self.door = door
    self.firmware = firmware
    self.opener = opener
    self.recorder = recorder
    sensed = Sensed()
    opener.changed = { [unowned self] in doorChanged(isJam: $0) }
    doorChanged(isJam: false)
    if let interval = firmware.heartbeat?.interval { beat(in: world.random.time(0, interval)) }
    if let topic = firmware.storedStateTopic { serveStoredState(on: topic) }
  }

  // MARK: Faults

  func powerOn() {
    guard !isPowered else { return }
    (isPowered, bootTime) = (true, world.now)
    sense()
    connect()
  }

  /// The broker notices after `silence`.
  func powerOff(noticedAfter silence: Time) {
    guard isPowered else { return }
    isPowered = false
    life += 1
    guard let session = session.take() else { return }
    world.broker.disconnect(session)
    owesWill = true
    world.after(silence) { [self, life] in if life == self.life { leaveWill() } }
  }

  func stall(for time: Time) { stalledUntil = max(stalledUntil, world.now + time) }

  func setObstacle(_ isThere: Bool) {
    (opener.isBlocked, sensed.isObstructed) = (isThere, isThere)
    send(firmware.obstruction?(sensed) ?? [])
  }

  func failReading() { send(firmware.failedReading.map { [$0] } ?? []) }

  /// A hub presses by another way than MQTT, such as the board's web page.
  func pulseRelay() { if isPowered { carryOut(.toggle, press: nil) } }

  // MARK: The broker

  private func connect() {
    guard isPowered, session == nil else { return }
    life += 1
    session = world.broker.connect { [unowned self] topic, payload, _ in
      receive(topic, payload, press: recorder.arrivingPress)
    } hangUp: { [unowned self] in
      guard session.take() != nil else { return }
      life += 1
      world.after(world.random.time(0.2, 4), connect)
    }
    guard let session else { return world.after(2, connect) }
    leaveWill()
    world.broker.subscribe(session, to: firmware.filters)
    send(firmware.birth(sensed))
    guard firmware.reportsOnConnecting else { return }
    send(firmware.state(sensed) + (firmware.obstruction?(sensed) ?? []))
  }

  private func leaveWill() {
    guard owesWill else { return }
    owesWill = false
    if let will = firmware.will { recorder.publish(will, about: door) }
  }

  private func send(_ reports: [Report]) {
    guard session != nil else { return }
    for report in reports {
      enqueue(&queues.outgoing) { [self] in
        if report.meanings.contains(where: { $0.aspect == .state }) { lastReports = [report] }
        recorder.publish(report, about: door)
      }
    }
  }

  /// No two messages get one time, since the judge tells by that which is the newer.
  private func enqueue(_ last: inout Time, _ action: @escaping () -> Void) {
    last = max(last + 1e-5, max(world.now, stalledUntil) + world.random.time(0.001, 0.03))
    world.at(last) { [self, life] in if life == self.life { action() } }
  }

  private func receive(_ topic: String, _ payload: String, press: Int?) {
    let order = firmware.order(topic, payload)
    guard order != nil || !firmware.answer(topic, payload, sensed).isEmpty else { return }
    enqueue(&queues.incoming) { [self] in
      sensed.time = world.now
      guard let order else { return send(firmware.answer(topic, payload, sensed)) }
      guard world.now >= bootTime + firmware.deafTime else { return }
      world.after(firmware.alarmTime) { [self, life] in
        if life == self.life { carryOut(order, press: press) }
      }
    }
  }

  private func beat(in delay: Time) {
    world.after(delay) { [self] in
      guard let heartbeat = firmware.heartbeat else { return }
      sensed.time = world.now
      send(heartbeat.reports(sensed))
      beat(in: heartbeat.interval)
    }
  }

  private func serveStoredState(on topic: String) {
    let retry = { [unowned self] in world.after(0) { self.serveStoredState(on: topic) } }
    let service = world.broker.connect(
      deliver: { [unowned self] _, _, _ in
        world.after(0.05) { [self] in
          for report in lastReports { recorder.publish(report, about: door) }
        }
      }, hangUp: retry)
    guard let service else { return world.after(0.5, retry) }
    world.broker.subscribe(service, to: [topic])
  }

  // MARK: The door

  private func carryOut(_ order: Order, press: Int?) {
    let before = opener.state
    send(firmware.pulseEcho)
    switch (firmware.drive, order) {
    case (_, .goTo(let target)): opener.move(to: target)
    case (.directional, .open): opener.move(.opening)
    case (.directional, .close): opener.move(.closing)
    case (.directional, .stop): opener.halt()
    case (.guarded, .open) where [.open, .opening].contains(sensed.state): break
    case (.guarded, .close) where [.closed, .closing].contains(sensed.state): break
    case (.guarded, .stop) where !States.moving.contains(sensed.state): break
    default: opener.press()
    }
    guard let press, opener.state != before else { return }
    recorder.record.presses[press].effect = (world.now, opener.state)
  }

  private func doorChanged(isJam: Bool) {
    recorder.record.doors[door].truth.append((world.now, opener.state))
    recorder.tell("\(name) really is \(opener.state)\(isJam ? ", jammed" : "")")
    guard !isJam else { return recorder.record.doors[door].jams.append(world.now) }
    reportChange()
    if opener.isMoving { reportTravel(since: world.now) }
  }

  private func reportChange() {
    let before = sensed
    sense()
    guard sensed.state != before.state || firmware.travelInterval != nil else { return }
    let old = firmware.repeatsItself ? [] : firmware.state(before).map { [$0.topic, $0.payload] }
    send(firmware.state(sensed).filter { !old.contains([$0.topic, $0.payload]) })
    if isPowered, world.random.chance(bounceRate) { bounce(backTo: before) }
  }

  /// The contact that has just changed takes that back for a moment.
  private func bounce(backTo old: Sensed) {
    func change(from old: Sensed, to new: Sensed) -> [Report] {
      zip(firmware.state(old), firmware.state(new)).filter {
        $0.meanings.map(\.allows) != $1.meanings.map(\.allows)
      }.map(\.1)
    }
    world.after(world.random.time(0.01, 0.15)) { [self, state = sensed.state] in
      guard sensed.state == state, !change(from: sensed, to: old).isEmpty else { return }
      recorder.record.doors[door].bounces.append(world.now)
      send(change(from: sensed, to: old))
      world.after(world.random.time(0.01, 0.15)) { [self] in send(change(from: old, to: sensed)) }
    }
  }

  private func reportTravel(since start: Time) {
    guard let interval = firmware.travelInterval else { return }
    world.after(interval) { [self] in
      guard recorder.record.doors[door].truth.last?.time == start else { return }
      reportChange()
      reportTravel(since: start)
    }
  }

  private func sense() {
    sensed.state =
      firmware.sensing == .bottomSwitch && opener.state != .closed ? .open : opener.state
    (sensed.position, sensed.time) = (opener.position, world.now)
  }
}
