import GarageCore
import JSON
import TextKit

// Which messages move a door, for the makes that take more than one, or that take other things on
// the door's topic. A door that was written by hand or discovered shows its make by its topic.
extension PressRules {
  package init?(on own: Topic, of actuator: Door.Actuator, preset: String?) {
    let topic = own.name
    let levels = topic.split(separator: "/", omittingEmptySubsequences: false).map(String.init)
    let calls = actuator.payloads.values.compactMap { Self.json($0.text) }
    guard
      let rules = Self.tasmota(levels) ?? Self.shelly1(levels) ?? Self.shelly2(levels, calls)
        ?? Self.zigbee(levels, calls, preset: preset) ?? Self.espHome(levels)
        ?? Self.openGarage(levels) ?? Self.garadget(topic, preset: preset)
    else { return nil }
    self = rules
  }

  /// `cmnd/ID/POWER2`. Commands ignore case, and `POWER0` is every relay.
  private static func tasmota(_ levels: [String]) -> PressRules? {
    guard let prefix = levels.dropLast().firstIndex(of: "cmnd"),
      let number = levels.last?.lowercased().after(prefix: "power"),
      let relay = number.isEmpty ? 1 : Int(number)
    else { return nil }
    var reportLevels = Array(levels.dropLast())
    reportLevels[prefix] = "stat"
    let commands = levels.dropLast().joined(separator: "/") + "/"
    let reports = reportLevels.joined(separator: "/") + "/"
    let names = relay == 1 ? ["POWER", "POWER1"] : ["POWER\(relay)"]
    @Sendable func closesRelay(_ command: String, _ argument: String) -> Bool {
      let name = command.uppercased()
      if name.hasPrefix("BACKLOG") {
        return argument.split(separator: ";").contains { step in
          let words = step.split(separator: " ", maxSplits: 1).map(String.init)
          return words.count == 2 && closesRelay(words[0], words[1])
        }
      }
      let power = String(name.after(prefix: "TIMED") ?? name)
      return (names.contains(power) || power == "POWER0")
        && !["", "0", "off", "false"].contains(argument.trimmed().lowercased())
    }
    let filters = [commands + "+"] + (names + ["RESULT"]).map { reports + $0 }
    return PressRules(filters: filters) { topic, payload in
      if let command = topic.after(prefix: commands) {
        return closesRelay(String(command), payload) ? .press : .harmless
      }
      guard let name = topic.after(prefix: reports).map({ String($0) }) else { return .harmless }
      let said =
        name == "RESULT"
        ? json(payload).flatMap { result in names.lazy.compactMap { result[$0]?.string }.first }
        : names.contains(name) ? payload : nil
      return said == "ON" ? .pulseReport : .harmless
    }
  }

  /// `shellies/ID/relay/0/command`.
  private static func shelly1(_ levels: [String]) -> PressRules? {
    guard levels.count > 3, levels.last == "command", levels[levels.count - 3] == "relay" else {
      return nil
    }
    let own = levels.joined(separator: "/")
    return PressRules(filters: [own]) { $0 == own && $1 != "off" ? .press : .harmless }
  }

  /// `ID/rpc`, which takes every call, and `ID/command/switch:0`.
  private static func shelly2(_ levels: [String], _ calls: [JSONValue]) -> PressRules? {
    guard levels.last == "rpc",
      let call = calls.first(where: {
        $0["method"]?.string?.lowercased().hasPrefix("switch.") == true
      }),
      let relay = call["params"]?["id"]?.int
    else { return nil }
    let prefix = levels.dropLast().joined(separator: "/")
    let (rpc, plain) = ("\(prefix)/rpc", "\(prefix)/command/switch:\(relay)")
    return PressRules(filters: [rpc, plain]) { topic, payload in
      if topic == plain { return ["off", "status_update"].contains(payload) ? .harmless : .press }
      guard topic == rpc else { return .harmless }
      guard let call = json(payload), let method = call["method"]?.string?.lowercased() else {
        return .press
      }
      if method == "switch.set" || method == "switch.toggle" {
        let isOurs = call["params"]?["id"]?.int ?? relay == relay
        return isOurs && call["params"]?["on"] != false ? .press : .harmless
      }
      // Any other call may run a script that does anything.
      let verb = method.split(separator: ".").last ?? ""
      return ["get", "list", "check"].contains(where: verb.hasPrefix) ? .harmless : .press
    }
  }

  /// `zigbee2mqtt/ID/set` with an object, or `zigbee2mqtt/ID/set/KEY`. On the Tuya openers, a
  /// countdown pulses the relay too.
  private static func zigbee(_ levels: [String], _ calls: [JSONValue], preset: String?)
    -> PressRules?
  {
    guard preset?.lowercased() == "zigbee2mqtt" || levels.first == "zigbee2mqtt",
      let set = levels.lastIndex(of: "set"), set >= levels.count - 2
    else { return nil }
    let base = levels[...set].joined(separator: "/")
    let own = calls.flatMap { $0.members ?? [] }.map(\.key) + levels[(set + 1)...]
    // A relay with several channels has `state_l1` for the door, and `state_l2` for a light.
    let keys = Set(own + ["trigger", "countdown", "state", "position"])
    return PressRules(filters: [base + "/#"]) { topic, payload in
      if let key = topic.after(prefix: base + "/") {
        return keys.contains(String(key)) ? .press : .harmless
      }
      guard topic == base else { return .harmless }
      let members = json(payload)?.members
      return members?.contains { keys.contains($0.key) } ?? true ? .press : .harmless
    }
  }

  /// `NODE/cover/NAME/command`, beside which a position moves the door as well.
  private static func espHome(_ levels: [String]) -> PressRules? {
    guard levels.count > 3, levels.last == "command", levels[levels.count - 3] == "cover" else {
      return nil
    }
    let cover = levels.dropLast().joined(separator: "/")
    let filters = ["\(cover)/command", "\(cover)/position/command"]
    return PressRules(filters: filters) { topic, _ in filters.contains(topic) ? .press : .harmless }
  }

  /// `ID/IN/STATE`. `Button` toggles the door on `ID` and on anything under `ID/IN`.
  private static func openGarage(_ levels: [String]) -> PressRules? {
    guard levels.count > 2, levels.suffix(2) == ["IN", "STATE"] else { return nil }
    let base = levels.dropLast(2).joined(separator: "/")
    return PressRules(filters: [base, "\(base)/IN/#"]) { topic, payload in
      if topic == "\(base)/IN/STATE" {
        return ["togglelight", "togglelock"].contains(payload) ? .harmless : .press
      }
      let isHeard = topic == base || topic.hasPrefix("\(base)/IN/")
      return isHeard && payload == "Button" ? .press : .harmless
    }
  }

  /// It takes `get-status` and `get-config` on its command topic.
  private static func garadget(_ own: String, preset: String?) -> PressRules? {
    guard preset?.lowercased() == "garadget" else { return nil }
    return PressRules(filters: [own]) { $0 == own && !$1.hasPrefix("get-") ? .press : .harmless }
  }

  private static func json(_ text: String) -> JSONValue? {
    try? JSONValue(parsing: Array(text.utf8))
  }
}
