import GarageCore
import GarageKeys
import GarageLinks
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
  }

  /// A door's state sources, if they are not its `state_topic`.
  func otherSources(of door: Door) throws(ConfigProblem) -> [Source]? {
    if let contact = try contactSource() { return [contact] }
    if door.sense == .position { return door.position.map { [$0.source] } }
    let switches = [try endSwitch("open_sensor"), try endSwitch("closed_sensor")]
    return switches == [nil, nil] ? nil : switches.compactMap { $0?.source }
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
