import GarageCore
import GarageKeys
import GarageRules
import TextKit

/// Reads the rules, refusing one that could never run, or that might run without a safeguard.
extension Entry {
  func rules(in config: Config) throws(ConfigProblem) -> [Rule] {
    let entries = entries("rules")
    if entries.isEmpty { return [] }
    let (index, notifiers) = (NameIndex(config.devices.map(\.name)), config.notifiers.map(\.name))
    let recipients = NameIndex(notifiers)
    var (rules, names) = ([Rule](), Set<String>())
    for entry in entries {
      var rule = try entry.rule(in: config, index)
      rule.notifiers = try entry.recipients(among: recipients)
      guard names.insert(rule.name.lowercased()).inserted else {
        throw entry.problem("name", "\(rule.name.quoted) is taken by another rule")
      }
      rules.append(rule)
    }
    return rules
  }

  private func rule(in config: Config, _ index: NameIndex) throws(ConfigProblem) -> Rule {
    var unknown: [ConfigProblem] = []
    try check(against: ConfigKey.rule, warnings: &unknown)
    if let key = unknown.first {
      let hint = nearMiss(among: ConfigKey.rule).map { "did you mean \($0.meant)?" }
      throw ConfigProblem(
        key.path,
        "is no key of a rule, and may be a safeguard; " + (hint ?? "start a comment with _"))
    }
    let (when, time) = (try conditions("when", in: config, index), try time(at: config.location))
    guard when.isEmpty != (time == nil) else {
      throw problem(
        nil, #"needs either "when", such as "left open for 15m", or "at", such as "22:00""#)
    }
    var rule = Rule(
      try name(), time.map(Rule.Trigger.at) ?? .when(when), do: try steps(in: config, index))
    rule.conditions = try conditions("if", in: config, index)
    rule.window = try window(at: config.location)
    rule.blindTime = try blindTime()
    if let time, rule.window?.mayContain(time) == false {
      throw problem("between", "never has \(time.text), so the rule can never run; remove it")
    }
    for same in Dictionary(grouping: when + rule.conditions, by: \.device.name).values {
      for one in same.prefix(20) {
        guard let other = same.first(where: one.contradicts) else { continue }
        throw problem(
          "if", "can never be true: \(one.text.quoted) and \(other.text.quoted) exclude each other")
      }
    }
    return rule
  }

  private func conditions(_ key: String, in config: Config, _ index: NameIndex)
    throws(ConfigProblem) -> [Condition]
  {
    var all: [Condition] = []
    for text in texts(key) {
      let refusal = { problem(key, "has \(text.quoted), which can never be true: \($0 as String)") }
      let conditions: [Condition]
      do { conditions = try config.conditions(in: text, index) } catch {
        throw problem(key, "has \(text.quoted), which cannot be judged: \(error.message)")
      }
      for condition in conditions {
        let device = condition.device
        if let word = condition.word, case .nearMiss? = word.doubt {
          throw refusal(word.complaint(about: device) ?? "")
        }
        if key == "when", device.sensor?.isEvent == true, condition.duration != nil {
          throw refusal("each message of \(device.name) is an event, and does not last")
        }
        guard case .state(let word) = condition.test else { continue }
        if [DeviceState.unknown, .waiting].map(\.text).contains(word.text) {
          throw refusal("a rule never acts on what is not known; use an alert")
        }
        if word.text == DeviceState.offline.text, device.availability.isEmpty,
          device.links.allSatisfy({ $0.has(.brokered) })
        {
          throw refusal("nothing would say so; give \(device.name) an availability_topic")
        }
      }
      all += conditions
    }
    return all
  }

  private func steps(in config: Config, _ index: NameIndex) throws(ConfigProblem) -> [Rule.Step] {
    var steps: [Rule.Step] = []
    for text in texts("do") {
      do throws(Failure) {
        for turn in try config.turns(of: text, index) {
          let number = steps.count
          for (device, command) in turn {
            steps.append(
              Rule.Step(try unattended(command, device, config), to: device, turn: number))
          }
        }
      } catch {
        throw problem("do", "has \(text.quoted), which cannot run: \(error.message)")
      }
    }
    guard !steps.isEmpty else { throw problem(nil, #"needs "do", such as "close left""#) }
    return steps
  }

  private func unattended(_ command: DeviceCommand, _ device: Device, _ config: Config)
    throws(Failure) -> DeviceCommand
  {
    if let door = device.pressedDoor {
      throw Failure(.usage, "\(device.name) can pulse the relay of \(door); command the door")
    }
    guard case .door(var command) = command, let door = device.door else { return command }
    guard config.login?.guards(command) != true else {
      throw Failure(
        .usage,
        "nobody is there to pass the user check; take \(command.verb.rawValue) out of login.scope")
    }
    command.attendance = .unattended(needsWarning: flag("unwarned") != true)
    // An ESPHome controller says at each command whether it warns.
    let mayWarn =
      door.warningTime != nil || door.warnsItself
      || door.actuator?.topic.link.has(.identifiesDoors) != false
    guard
      mayWarn || flag("unwarned") == true || !(command.verb == .close || command.verb == .trigger)
    else { throw Failure(.usage, device.lackOfWarning) }
    return .door(command)
  }
}

extension Device {
  /// Why no rule may close it, and the ways out.
  package var lackOfWarning: String {
    "\(name) gives no warning before it closes. Give it a buzzer with `garagectl edit \(name)"
      + " --close-warning-topic TOPIC`, or accept that with the rule's --unwarned"
  }
}

extension Config {
  /// The commands that one text stands for. Those of one turn run side by side.
  fileprivate func turns(of text: String, _ index: NameIndex) throws(Failure)
    -> [[(Device, DeviceCommand)]]
  {
    let words = text.split(whereSeparator: \.isWhitespace).map { $0.lowercased() }
    let find = { (name: String) in index.position(of: name).map { devices[$0] } }
    if words == ["close", "--all"], find("--all") == nil {
      guard doors.contains(where: { $0.door?.actuator != nil }) else {
        throw Failure(.usage, "the config has no door that can be closed")
      }
      return [doors.map { ($0, .door(DoorCommand(.close))) }]
    }
    if words.first == "trigger", let scene = find(words.dropFirst().joined(separator: " "))?.scene {
      return scene.steps.map { [($0.device, $0.command)] }
    }
    let name = words.dropFirst().dropLast(words.first == "set" ? 1 : 0).joined(separator: " ")
    if find(name) == nil, let flag = words.dropFirst().first(where: { $0.hasPrefix("--") }) {
      throw Failure(.usage, "a rule takes no \(flag.quoted); its only flag is in `close --all`")
    }
    let step = try Scene.Step(text, find: find, unknown: unknown)
    return [[(step.device, step.command)]]
  }
}
