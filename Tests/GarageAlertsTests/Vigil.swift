import GarageAlerts
import GarageCore
import TextKit

/// A house and its alerts, with a clock that the test turns.
struct Vigil {
  static let door = Device("left", .door(Door()), sources: [Source(Topic("left"))])
  static let sensor = Device("heat", .sensor(Sensor(unit: "°C")), sources: [Source(Topic("heat"))])

  var engine = AlertEngine()
  var now = Instant(uptime: 0, wall: 1_800_000_000)
  private(set) var told: [Notice] = []
  private var house: House
  private var boot = "first"
  let rules: [AlertRule]

  init(_ rules: AlertRule..., devices: [Device] = [door, sensor]) {
    self.init(rules, devices: devices)
  }

  init(_ rules: [AlertRule], devices: [Device]) {
    self.rules = rules
    house = House(devices)
    engine.load(rules, memory: AlertMemory(), statuses: house.statuses, at: now)
    connect()
  }

  /// Each notice as `kind state`.
  var story: [String] { told.map { "\($0.kind.rawValue) \($0.state)" } }
  var minutes: [Double] { told.map { $0.time.uptime / 60 } }

  mutating func hear(_ text: String, on topic: String = "left", retained: Bool = false) {
    let message = Message(topic: Topic(topic), payload: Array(text.utf8), isRetained: retained)
    take(house.receive(message, at: now))
  }

  mutating func connect() { take([.connection(.broker, .up)]) }

  mutating func disconnect() {
    take(
      [.connection(.broker, .down(reason: "refused", retry: nil))] + house.lose(.broker, at: now))
  }

  /// Ends the watcher, and starts one that knows only what was saved.
  mutating func restart(after gap: Seconds = 0, rebooting: Bool = false) {
    let saved = engine.memory.json(coder: InstantCoder(boot: boot, now: now))
    now = now + gap
    if rebooting { (boot, now.uptime) = ("second", 0) }
    house = House(house.devices)
    engine = AlertEngine()
    let memory = AlertMemory(json: saved, coder: InstantCoder(boot: boot, now: now))
    engine.load(rules, memory: memory, statuses: house.statuses, at: now)
    take([])
    connect()
  }

  mutating func pass(_ time: Seconds) {
    let end = now.uptime + time
    repeat {
      let next = max(now.uptime, min(end, house.deadline, engine.deadline))
      now = Instant(uptime: next, wall: now.wall + next - now.uptime)
      take(house.advance(to: now))
    } while now.uptime < end
  }

  mutating func take(_ events: [Event]) {
    for event in events { engine.observe(event, at: now) }
    told += engine.advance(to: now)
  }
}

func rule(
  _ device: String, _ trigger: AlertRule.Trigger, for delay: Seconds = 0,
  repeat every: Seconds? = nil
) -> AlertRule {
  var rule = AlertRule(device: device, trigger, notify: ["phone"])
  (rule.delay, rule.repeatInterval) = (delay, every)
  return rule
}
