import GarageCore
import GarageKeys
import GarageLinks
import JSON
import Template

/// Reads what a door can sense: its words, its end switches and its position.
extension Entry {
  func readSenses(into door: inout Door) throws(ConfigProblem) {
    door.position = try gauge()
    let (top, bottom) = (try endSwitch("open_sensor"), try endSwitch("closed_sensor"))
    let own = ["state_topic", "contact"].first { self[$0] != nil }
    if let own, top != nil || bottom != nil {
      throw problem(top == nil ? "closed_sensor" : "open_sensor", "competes with \(own); keep one")
    }
    if let top {
      guard top.source != bottom?.source || top.words != bottom?.words else {
        throw problem("open_sensor", "is the same as closed_sensor; each end needs its own switch")
      }
      door.sense = .endSwitches([top, bottom].compactMap { $0?.words })
      door.reportsMovement = true
    } else if let bottom {
      door.states = PayloadMap(
        bottom.words.entries.map { ($0.payload, $0.meaning ? .closed : .open) })
    } else if own == nil, door.position != nil {
      door.sense = .position
    }
    let places: [String?: Sensing] = ["bottom": .bottomSwitch, "top": .topSwitch, "none": .guess]
    door.ownSensing = places[choice("sensor_at")]
    guard door.ownSensing == nil || (door.sense == .words && self["top_sensor"] == nil) else {
      throw problem("sensor_at", "is for a door with one sensor and no open_sensor; remove it")
    }
    door.openerLink = openGarageLink
  }

  /// An OpenGarage shows by its topics. Its `secv` is the Security+ version, and `sn2` its switch.
  private var openGarageLink: Indicator? {
    guard
      let own = texts("state_topic").first(where: {
        $0.hasSuffix("/OUT/JSON") || $0.hasSuffix("/OUT/STATE")
      }),
      texts("json_path") != ["sn2"], let path = JSONPath("secv")
    else { return nil }
    let topic = Topic(own.hasSuffix("JSON") ? own : String(own.dropLast(5)) + "JSON")
    return Indicator(Source(topic, .paths([path])), words: PayloadMap([("1", true), ("2", true)]))
  }

  /// A door's state sources, if they are not its `state_topic`.
  func otherSources(of door: Door) throws(ConfigProblem) -> [Source]? {
    if let contact = try contactSource() { return [contact] }
    if door.sense == .position { return door.position.map { [$0.source] } }
    let switches = [try endSwitch("open_sensor"), try endSwitch("closed_sensor")]
    var sources = switches.compactMap { $0?.source }
    if sources.count == 2 { sources[1].endSwitch = 1 }
    return sources.isEmpty ? nil : sources
  }

  private func endSwitch(_ key: String) throws(ConfigProblem) -> Indicator? {
    guard let entry = entries(key).first else { return nil }
    guard let topic = entry.topic("topic") else { throw entry.problem(nil, "needs a topic") }
    let (on, off) = try entry.onAndOff()
    return Indicator(
      Source(topic, try entry.selector()), words: PayloadMap([(on, true), (off, false)]))
  }

  private func gauge() throws(ConfigProblem) -> PositionGauge? {
    guard let topic = topic("position_topic") else { return nil }
    let template = text("position_template").flatMap { try? Template($0) }
    // With no state topic, a json_path can only be meant for the position.
    let fallback = self["state_topic"] == nil ? try selector() : .whole
    var gauge = PositionGauge(Source(topic, template.map { .template($0) } ?? fallback))
    gauge.open = number("position_open") ?? gauge.open
    gauge.closed = number("position_closed") ?? gauge.closed
    guard gauge.open != gauge.closed else {
      throw problem("position_open", "must differ from position_closed")
    }
    return gauge
  }
}
