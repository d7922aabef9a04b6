import SystemKit
import TextKit

/// A garage controller with ESPHome's API. Like the firmware, it answers a ping at once and sends
/// its states in batches.
package final class SimulatedESPHome {
  /// What its cover does with a command.
  package enum Model: String, CaseIterable, Sendable {
    /// Directional, with a position and an obstruction sensor.
    case ratgdo = "ratgdo.v32board_secplus2"
    /// The same, with a Closing Delay that nothing cancels.
    case ratgdoDisco = "ratgdo.v32disco_secplus2"
    /// Each command is a press. It has two limit switches, and arrives by a timer without them.
    case ratgdoDryContact = "ratgdo.v32board_drycontact"
    /// Directional. It says `open`, and drops commands, until it is synced.
    case blaQ = "konnected.garage-door-gdov2-q"
    /// It sees the door only overhead, and claims a movement from its press until that changes.
    case white = "konnected.garage-door-gdov2-s"
    /// The same, built for a reed switch at the bottom.
    case whiteWired = "konnected.garage-door-gdov1-s"
    /// One reed switch, and a stop that is a press.
    case athom = "China Athom Technology.Athom Garage Door Opener"
    /// No sensor: it reports what it was last told.
    case optimistic = ""
  }

  private enum Part: UInt32, CaseIterable {
    case obstruction = 0x1000_0001
    case synced, cover, light, temperature, toggle
    case openLimit, closeLimit, distance, toggleOnly, closingDelay, contact
  }

  private static let batchDelay: Seconds = 0.1
  private static let mostClients = 4

  package let motor: DoorMotor
  package var isObstructed: Bool = false { didSet { queue(.obstruction) } }
  package var isSynced: Bool = true { didSet { queue(.synced, .cover) } }
  /// Without one, a ratgdo's close is a press.
  package var hasPhotoEye: Bool = true
  package var togglesOnly: Bool = false { didSet { queue(.toggleOnly) } }
  package var closingDelay: Seconds = 0 { didSet { queue(.closingDelay) } }
  /// Hears each command: `open`, `close`, `stop`, a position, `light on`, `light off` or `toggle`.
  package var commandReceived: (String) -> Void = { _ in }
  private let model: Model
  private let name: String
  private let key: [UInt8]?
  private let ciphers: any Ciphers
  private let timeline: any Timeline
  private var clients: [SimulatedAPIClient] = []
  /// The states that each subscriber is owed.
  private var batches: [ObjectIdentifier: Set<Part>] = [:]
  private var isLightOn = false
  /// What a model that does not measure it believes of the door.
  private var belief: DoorMotor.Motion?
  private var wasOpen = false

  /// `key` is in base64.
  package init(
    _ model: Model, name: String = "garage", key: String? = nil, travelTime: Seconds,
    on timeline: any Timeline, ciphers: any Ciphers
  ) {
    self.model = model
    self.name = name
    self.key = key.flatMap(ciphers.decodeBase64)
    self.ciphers = ciphers
    self.timeline = timeline
    motor = DoorMotor(travelTime: travelTime)
    motor.start(on: timeline) { [weak self] in self?.motionChanged() }
    timeline.every(0.5) { [weak self] in if self?.motor.isMoving == true { self?.queue(.cover) } }
  }

  package var connections: Int { clients.count(where: \.isOpen) }

  package func accept(_ stream: any Stream) {
    guard connections < Self.mostClients else { return stream.close() }
    for client in clients where !client.isOpen { batches[ObjectIdentifier(client)] = nil }
    let client = SimulatedAPIClient(stream, key: key, name: name, ciphers: ciphers) { [weak self] in
      self?.answer($1, $2, from: $0)
    }
    clients = clients.filter(\.isOpen) + [client]
  }

  /// What a restart does to the network. The door keeps moving.
  package func dropClients() { for client in clients { client.close() } }

  private var parts: [Part] {
    let owners: [Part: Model] = [
      .synced: .blaQ, .toggleOnly: .blaQ, .openLimit: .ratgdoDryContact,
      .closeLimit: .ratgdoDryContact, .distance: .white, .closingDelay: .ratgdoDisco,
      .contact: .athom,
    ]
    return Part.allCases.filter { owners[$0] ?? model == model }
  }

  /// What the one sensor of a model without a position says.
  private var isOpen: Bool { model == .white ? motor.motion == .open : !motor.isShut }

  private func motionChanged() {
    let hasSwitched =
      model == .ratgdoDryContact ? motor.isShut || motor.motion == .open : isOpen != wasOpen
    if hasSwitched, model != .optimistic { belief = nil }
    wasOpen = isOpen
    queue(.cover, .openLimit, .closeLimit, .contact)
  }

  private var hasPosition: Bool {
    [.ratgdo, .ratgdoDisco, .ratgdoDryContact, .blaQ].contains(model)
  }

  private func answer(_ type: Int, _ fields: [Int: UInt32], from client: SimulatedAPIClient) {
    let isFor = { (part: Part) in fields[1] == part.rawValue }
    switch type {
    case 1: client.send(2, .number(1, 1), .number(2, 14), .text(3, "simulated"), .text(4, name))
    case 5:
      client.send(6)
      client.close()
    case 7: client.send(8)
    case 9:
      client.send(
        10, .text(2, name), .text(3, "02:00:00:00:00:01"), .text(4, "2026.10.0"),
        .text(8, model.rawValue))
    case 11:
      for part in parts { list(part, to: client) }
      client.send(19)
    case 20:
      batches[ObjectIdentifier(client)] = Set(parts)
      timeline.after(0.01) { [weak self] in self?.flush(to: client) }
    case 30 where isFor(.cover):
      if fields[8] != nil { return command("stop") }
      let position = Float(bitPattern: fields[5] ?? 0)
      if fields[4] != nil { command([0: "close", 1: "open"][position] ?? "\(position)") }
    case 32 where isFor(.light) && fields[2] != nil:
      isLightOn = fields[3] != nil
      commandReceived(isLightOn ? "light on" : "light off")
      queue(.light)
    case 62 where isFor(.toggle): command("toggle")
    default: break
    }
  }

  private func command(_ word: String) {
    commandReceived(word)
    switch (model, word) {
    case (.blaQ, _) where !isSynced: break
    case (_, "toggle"), (.athom, "stop"): motor.press()
    case (.blaQ, "open") where togglesOnly, (.blaQ, "close") where togglesOnly: motor.press()
    case (.ratgdo, "close") where !hasPhotoEye: motor.press()
    case (.ratgdoDisco, "close"): timeline.after(closingDelay) { [motor] in motor.close() }
    case (.ratgdoDryContact, _):
      motor.press()
      timeline.after(motor.travelTime + 2) { [weak self] in
        guard let self, motor.motion == .stopped else { return }
        belief = word == "open" ? .open : .closed
        queue(.cover)
      }
    case (.athom, _): if motor.isShut == (word == "open") { motor.press() }
    case (.white, _), (.whiteWired, _):
      guard word == (isOpen ? "close" : "open") else { break }
      // It beeps before a close, and the opener takes a moment.
      timeline.after(isOpen ? 5 : 0) { [weak self] in
        self?.belief = word == "open" ? .opening : .closing
        self?.queue(.cover)
        self?.timeline.after(0.5) { self?.motor.press() }
      }
    case (.optimistic, _):
      belief = word == "open" ? .open : .closed
      motor.press()
    case (_, "open"): motor.open()
    case (_, "close"): motor.close()
    case (_, "stop"): motor.stop()
    default: motor.move(to: Double(word) ?? 0)
    }
    queue(.cover)
  }

  private func list(_ part: Part, to client: SimulatedAPIClient) {
    let key = SimulatedAPIClient.Field.fixed(2, part.rawValue)
    switch part {
    case .obstruction: client.send(12, key, .text(3, "Obstruction"), .text(5, "problem"))
    case .synced: client.send(12, key, .text(3, "Synced"), .text(5, "connectivity"))
    case .cover:
      client.send(
        13, key, .text(3, "Door"), .number(5, model == .optimistic ? 1 : 0),
        .number(6, hasPosition ? 1 : 0), .text(8, "garage"), .number(12, 1))
    case .light: client.send(15, key, .text(3, "Light"))
    case .temperature: client.send(16, key, .text(3, "Temperature"), .text(6, "°C"), .number(7, 1))
    case .toggle: client.send(61, key, .text(3, "Toggle door"))
    case .openLimit: client.send(12, key, .text(3, "Open limit switch"))
    case .closeLimit: client.send(12, key, .text(3, "Close limit switch"))
    case .contact: client.send(12, key, .text(3, "Contact"), .text(5, "garage_door"))
    case .distance: client.send(16, key, .text(3, "Sensor distance"))
    case .toggleOnly: client.send(17, key, .text(3, "Toggle Only"))
    case .closingDelay: client.send(49, key, .text(3, "Closing Delay"))
    }
  }

  private func queue(_ changed: Part...) {
    for client in clients where batches[ObjectIdentifier(client)] != nil {
      batches[ObjectIdentifier(client)]?.formUnion(changed)
      timeline.after(Self.batchDelay) { [weak self] in self?.flush(to: client) }
    }
  }

  private func flush(to client: SimulatedAPIClient) {
    guard let owed = batches[ObjectIdentifier(client)] else { return }
    batches[ObjectIdentifier(client)] = []
    for part in parts where owed.contains(part) {
      let key = SimulatedAPIClient.Field.fixed(1, part.rawValue)
      switch part {
      case .obstruction: client.send(21, key, .number(2, isObstructed ? 1 : 0))
      case .synced: client.send(21, key, .number(2, isSynced ? 1 : 0))
      case .cover:
        let (position, motion) = cover
        let operation: UInt32 = motion == .opening ? 1 : motion == .closing ? 2 : 0
        client.send(22, key, .fixed(3, Float(position).bitPattern), .number(5, operation))
      case .light: client.send(24, key, .number(2, isLightOn ? 1 : 0))
      case .temperature: client.send(25, key, .fixed(2, Float(18.3).bitPattern))
      case .openLimit: client.send(21, key, .number(2, motor.motion == .open ? 1 : 0))
      case .closeLimit: client.send(21, key, .number(2, motor.isShut ? 1 : 0))
      case .contact: client.send(21, key, .number(2, isOpen ? 1 : 0))
      case .distance: client.send(25, key, .fixed(2, Float(isOpen ? 0.4 : .nan).bitPattern))
      case .toggleOnly: client.send(26, key, .number(2, togglesOnly ? 1 : 0))
      case .closingDelay: client.send(50, key, .fixed(2, Float(closingDelay).bitPattern))
      case .toggle: break
      }
    }
  }

  private var cover: (position: Double, motion: DoorMotor.Motion?) {
    if model == .optimistic || (hasPosition && belief != nil) {
      return (belief == .open ? 1 : 0, nil)
    }
    if !hasPosition { return (isOpen ? 1 : 0, belief) }
    return isSynced ? (motor.height, motor.motion) : (1, nil)
  }
}
