import GarageCore
import JSON
import TextKit

// Which messages move a door, for the makes that take more than one, or that take other things on
// the door's topic. A door that was written by hand or discovered shows its make by its topic.
extension PressRules {
  package init?(on own: Topic, of actuator: Door.Actuator, preset: String?) {
    let topic = own.name
    let levels = topic.split(separator: "/", omittingEmptySubsequences: false).map(String.init)
    let payloads = DoorVerb.allCases.compactMap { actuator.payloads[$0]?.text }
    let calls = payloads.compactMap(Self.json)
    // In steps, since Swift 6.0 cannot check the types of one long chain.
    var rules: PressRules? = Self.tasmota(levels, payloads) ?? Self.shelly1(levels)
    rules = rules ?? Self.shelly2(levels, calls) ?? Self.zigbee(levels, calls, preset: preset)
    rules = rules ?? Self.espHome(levels) ?? Self.openGarage(levels, payloads)
    rules = rules ?? Self.garadget(topic, preset: preset) ?? Self.hub(topic, calls)
    guard let rules else { return nil }
    self = rules
  }

  /// `cmnd/ID/POWER2`. Commands ignore case, and `POWER0` is every relay.
  private static func tasmota(_ levels: [String], _ payloads: [String]) -> PressRules? {
    let last = levels.last?.lowercased() ?? ""
    let steps = payloads.flatMap { $0.lowercased().split(separator: ";") }
    let orders =
      last.hasPrefix("backlog") ? steps.map { $0.split(separator: " ").first ?? "" } : [last[...]]
    let numbers = orders.compactMap {
      String($0).after(prefix: "power") ?? String($0).after(prefix: "timedpower")
    }
    let relays = Set(numbers.compactMap { $0.isEmpty ? 1 : Int($0).map { max($0, 1) } })
    guard let prefix = levels.dropLast().firstIndex(of: "cmnd"), relays.count == 1,
      let relay = relays.first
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
    return PressRules(relay: commands + names[0], filters: filters) { topic, payload in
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
    return PressRules(relay: own, filters: [own]) { $0 == own && $1 != "off" ? .press : .harmless }
  }

  /// `ID/rpc`, which takes every call, and `ID/command/switch:0`.
  private static func shelly2(_ levels: [String], _ calls: [JSONValue]) -> PressRules? {
    let call = calls.first { $0["method"]?.string?.lowercased().hasPrefix("switch.") == true }
    let isCall = levels.last == "rpc"
    let number = levels.dropLast().last == "command" ? levels.last?.after(prefix: "switch:") : nil
    guard let relay = isCall ? call?["params"]?["id"]?.int : number.flatMap({ Int($0) }) else {
      return nil
    }
    let prefix = levels.dropLast(isCall ? 1 : 2).joined(separator: "/")
    let (rpc, plain) = ("\(prefix)/rpc", "\(prefix)/command/switch:\(relay)")
    return PressRules(relay: plain, filters: [rpc, plain]) { topic, payload in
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
    let usual = ["trigger", "countdown", "state", "position", "on_time", "off_wait_time"]
    let keys = Set(own + usual.prefix(4))
    let relay = ([base] + Set(own).subtracting(usual).sorted().prefix(1)).joined(separator: "/")
    return PressRules(relay: relay, filters: [base + "/#"]) { topic, payload in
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
    let path = levels.dropLast(levels.suffix(2) == ["position", "command"] ? 2 : 1)
    guard path.count > 2, levels.last == "command", path.dropLast().last == "cover" else {
      return nil
    }
    let cover = path.joined(separator: "/")
    let filters = ["\(cover)/command", "\(cover)/position/command"]
    return PressRules(relay: filters[0], filters: filters) { topic, _ in
      filters.contains(topic) ? .press : .harmless
    }
  }

  /// `ID/IN/STATE`. `Button` toggles the door on `ID` and on anything under `ID/IN`.
  private static func openGarage(_ levels: [String], _ payloads: [String]) -> PressRules? {
    guard (levels.count > 2 && levels.suffix(2) == ["IN", "STATE"]) || Set(payloads) == ["Button"]
    else { return nil }
    let base = levels[..<(levels.lastIndex(of: "IN") ?? levels.count)].joined(separator: "/")
    return PressRules(relay: "\(base)/IN/STATE", filters: [base, "\(base)/IN/#"]) {
      topic, payload in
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
    return PressRules(relay: own, filters: [own]) {
      $0 == own && !$1.hasPrefix("get-") ? .press : .harmless
    }
  }

  /// An inbox such as `domoticz/in`, where each message names its device by `idx`.
  private static func hub(_ own: String, _ calls: [JSONValue]) -> PressRules? {
    @Sendable func index(in call: JSONValue?) -> Double? {
      call?["idx"]?.scalarText.flatMap { Double(decimal: $0.trimmed()) }
    }
    let indexes = Set(calls.compactMap(index))
    guard let first = indexes.min() else { return nil }
    var rules = PressRules(relay: "\(own) idx \(first.plainText)", filters: [own]) {
      $0 == own && index(in: json($1)).map(indexes.contains) != false ? .press : .harmless
    }
    rules.isHubs = true
    return rules
  }

  private static func json(_ text: String) -> JSONValue? {
    try? JSONValue(parsing: Array(text.utf8))
  }
}
