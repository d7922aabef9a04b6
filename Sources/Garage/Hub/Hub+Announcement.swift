import GarageCore
import JSON

/// Home Assistant's MQTT discovery, in its device form.
extension Hub {
  /// Home Assistant shows `stopped` as closed, and keeps the old state for any word that it does not
  /// know. Only `None` makes a cover unknown.
  private static let stateTemplate =
    "{{ 'open' if value == 'stopped' else value"
    + " if value in ['open', 'closed', 'opening', 'closing'] else 'None' }}"

  package func announcement(of door: Device) -> Retained {
    let id = id(of: door.name)
    func topic(_ part: Part) -> JSONValue { .string(self.topic(part, of: door.name)) }
    // A null removes the button.
    func payload(_ verb: DoorVerb) -> JSONValue {
      let callsOff = verb == .stop && door.door?.warningTime != nil
      let works =
        allowed.contains { $0.rawValue == verb.rawValue }
        && (callsOff || (try? DoorCommand(verb).publication(for: door)) != nil)
      return works ? .string(verb.rawValue.uppercased()) : .null
    }
    let watcher: JSONValue = ["t": .string(statusTopic)]
    let cover: JSONValue = [
      "p": "cover", "uniq_id": "\(id)-door", "name": .null, "dev_cla": "garage",
      "stat_t": topic(.state), "val_tpl": .string(Self.stateTemplate), "cmd_t": topic(.set),
      "pl_open": payload(.open), "pl_cls": payload(.close), "pl_stop": payload(.stop),
      "avty": [watcher, ["t": topic(.availability)]], "avty_mode": "all",
    ]
    let hold: JSONValue = [
      "p": "switch", "uniq_id": "\(id)-hold", "name": "Hold", "stat_t": topic(.hold),
      "cmd_t": topic(.setHold), "avty": [watcher],
    ]
    // A state has at most 255 characters.
    let result: JSONValue = [
      "p": "sensor", "uniq_id": "\(id)-result", "name": "Last result", "stat_t": topic(.result),
      "val_tpl": "{{ value_json.message[:255] }}", "json_attr_t": topic(.result), "frc_upd": true,
      "avty": [watcher],
    ]
    let whole: JSONValue = [
      "dev": ["ids": [.string(id)], "name": .string(door.title ?? door.name)],
      "o": ["name": "garagectl"], "cmps": ["door": cover, "hold": hold, "result": result],
    ]
    return (announcementTopic(of: door.name), whole.compact)
  }
}
