import JSON
import SimulatedWorld
import SimulationJudge

/// What a controller believes of its door.
struct Sensed {
  var state: States = .closed
  var position: Double = 0
  var isObstructed = false
  var time: Time = 0

  var isClosed: Bool { state == .closed }

  /// 0 and 100 only at the ends.
  var percent: Int { isClosed ? 0 : state == .open ? 100 : min(99, max(1, Int(position * 100))) }
}

/// A message of a controller, with what it means.
struct Report {
  let topic: String
  let payload: String
  let isRetained: Bool
  let meanings: [Meaning]

  init(_ topic: String, _ payload: String, retain: Bool = false, _ meanings: Meaning...) {
    self.topic = topic
    self.payload = payload
    isRetained = retain
    self.meanings = meanings
  }
}

enum Order: Equatable {
  case open, close, stop, toggle
  /// From 0, closed, to 1.
  case goTo(Double)
}

typealias Packet = (topic: String, payload: String)

/// How one make of controller behaves on the wire. Each is written from its maker's source or
/// manual, and never from garagectl's preset.
struct Firmware {
  /// What an order does to the opener.
  enum Drive {
    /// Every order is one press.
    case pulse
    /// The same, unless the controller believes that there is no need.
    case guarded
    case directional
  }

  /// Draws a firmware and its settings for the door of this name.
  typealias Maker = @Sendable (_ name: String, inout SeededRandom) -> Firmware

  static let makers: [Maker] = [
    ratgdo, esphome, openGarage, garHAge, garadget, tasmota, shelly1, shelly2, zigbee2MQTT, zWaveJS,
    homie,
  ]
  static let adafruitMakers: [Maker] = [adaBox, adafruitFeed]

  // What its owner writes into the config.
  var entry: JSONValue
  /// Switches, sliders and buttons that pulse the door's relay, each with its list.
  var relayControls: [(list: String, entry: JSONValue)] = []

  var drive: Drive
  var sensing: Sensing
  var filters: [String]
  var order: (_ topic: String, _ payload: String) -> Order?
  var state: (Sensed) -> [Report]
  /// What a hub may send to move the door.
  var hubPresses: [Packet]
  var hubPolls: [Packet] = []

  var birth: (Sensed) -> [Report] = { _ in [] }
  var will: Report?
  var reportsOnConnecting = true
  var obstruction: ((Sensed) -> [Report])?
  var answer: (_ topic: String, _ payload: String, Sensed) -> [Report] = { _, _, _ in [] }
  var heartbeat: (interval: Time, reports: (Sensed) -> [Report])?
  /// How often it reports while the door moves.
  var travelInterval: Time?
  var failedReading: Report?
  /// Whether a change also sends the reports that have stayed the same.
  var repeatsItself = true
  var pulseEcho: [Report] = []
  /// Where the service, not the device, answers with the last state that it has.
  var storedStateTopic: String?
  /// How long it ignores orders after it starts.
  var deafTime: Time = 0
  /// How long it sounds an alarm before it moves the door.
  var alarmTime: Time = 0

  // What the judge may expect of garagectl.
  var canBeAsked = false
  var expiry: Time = .infinity
  /// Whether a process that has just connected can learn the state on its own.
  var isReadable = true
  /// Whether the broker can be left with an old state or `offline` that nothing replaces.
  var leavesStaleStore = false

  mutating func announce(on topic: String, _ up: String, _ down: String, retain: Bool = true) {
    birth = { _ in [Report(topic, up, retain: retain, .online(true))] }
    will = Report(topic, down, retain: retain, .online(false))
  }

  /// Takes each of `words` on one topic, and lets hubs send them.
  init(
    _ entry: JSONValue, drive: Drive, sensing: Sensing, listensOn topic: String,
    for words: KeyValuePairs<String, Order>, state: @escaping (Sensed) -> [Report]
  ) {
    self.entry = entry
    self.drive = drive
    self.sensing = sensing
    self.state = state
    filters = [topic]
    hubPresses = words.map { (topic, $0.key) }
    order = { heard, payload in heard == topic ? words.first { $0.key == payload }?.value : nil }
  }

  /// Adds orders that come by another way.
  mutating func alsoTake(_ order: Order, from packets: [Packet]) {
    let others = self.order
    self.order = { topic, payload in
      packets.contains { $0 == (topic, payload) } ? order : others(topic, payload)
    }
    for packet in packets where !filters.contains(packet.topic) { filters.append(packet.topic) }
  }

  /// Makes it answer one request with its state.
  mutating func answer(_ request: Packet, with reports: @escaping (Sensed) -> [Report]) {
    answer = { topic, payload, sensed in request == (topic, payload) ? reports(sensed) : [] }
    if !filters.contains(request.topic) { filters.append(request.topic) }
    hubPolls.append(request)
    canBeAsked = true
  }
}

extension SeededRandom {
  mutating func time(_ least: Time, _ most: Time) -> Time {
    Time.random(in: least...most, using: &self)
  }
}
