import GarageAlerts
import GarageCore
import GarageKeys
import TextKit

/// Gives each entry of the alerts its name and its devices, and finds those that can never fire.
extension Config {
  mutating func readAlerts(in root: Entry) throws(ConfigProblem) {
    let entries = root.entries("alerts")
    if entries.isEmpty { return }
    let (index, recipients) = (NameIndex(devices.map(\.name)), NameIndex(notifiers.map(\.name)))
    var names: Set<String> = []
    // The last number that each plain name was given.
    var numbers: [String: Int] = [:]
    var twins: [String: Int] = [:]
    for entry in entries {
      var template = try entry.alertTemplate(in: self, index, to: recipients)
      var rules = try self.rules(of: entry, from: &template, index)
      let (plain, isNamed) = (template.name, template.givenName != nil)
      while !names.insert(template.name.lowercased()).inserted {
        if isNamed { throw entry.problem("name", "\(plain.quoted) is taken by another alert") }
        let number = numbers[plain.lowercased(), default: 1] + 1
        numbers[plain.lowercased()] = number
        template.givenName = "\(plain)-\(number)"
      }
      // The devices of a pattern may spell the state differently.
      let name = template.pattern == nil ? template.givenName : template.name
      for place in rules.indices {
        let key = rules[place].key
        (rules[place].givenName, rules[place].twinNumber) = (name, twins[key, default: 0])
        twins[key, default: 0] += 1
      }
      if let first = rules.first, rules.allSatisfy({ flaw(of: $0, index) != nil }) {
        template.flaw = flaw(of: first, index)
      }
      alertEntries.append(template)
      alerts += rules
      checkWhetherItCanFire(entry, template, index)
    }
  }

  private mutating func rules(of entry: Entry, from template: inout AlertRule, _ index: NameIndex)
    throws(ConfigProblem) -> [AlertRule]
  {
    let wanted = template.device
    let device = index.position(of: wanted).map { devices[$0] }
    if device != nil || wanted.lowercased() == AlertRule.broker {
      template = try entry.alert(from: template, for: device)
      return [template]
    }
    guard NamePattern(wanted) != nil else {
      throw entry.unknown("device", wanted, among: index.names + [AlertRule.broker])
    }
    template.pattern = wanted
    // A pattern leaves out the devices that it makes no sense for.
    var (rules, problems) = ([AlertRule](), [ConfigProblem]())
    for position in index.positions(matching: wanted) {
      do { rules.append(try entry.alert(from: template, for: devices[position])) } catch {
        problems.append(error)
      }
    }
    if rules.isEmpty, let problem = problems.first {
      note(problem, isFault: true)
      template.flaw = problem.text
    } else if rules.isEmpty {
      // No fault, since its devices may be added later.
      note(entry.problem("device", "matches no device yet; check the pattern"), isFault: false)
      template.flaw = "no device matches \(wanted.quoted); check the pattern"
    }
    return rules
  }

  /// Why a rule can never be true.
  private func flaw(of rule: AlertRule, _ index: NameIndex) -> String? {
    guard let device = index.position(of: rule.device).map({ devices[$0] }) else { return nil }
    if case .state(let state) = rule.trigger, let word = try? StateWord(state, of: device) {
      return word.doubt == .unlisted ? nil : word.complaint(about: device)
    }
    let canBeAway =
      !device.availability.isEmpty || device.expireAfter != nil
      || device.links.contains { !$0.has(.brokered) }
    guard rule.trigger == .away, !canBeAway else { return nil }
    return "nothing would say so of \(device.name); give it an availability_topic or expire_after"
  }

  private mutating func checkWhetherItCanFire(_ entry: Entry, _ rule: AlertRule, _ index: NameIndex)
  {
    var words = rule.conditions.compactMap { asked in asked.word.map { ("if", $0, asked.device) } }
    if let device = index.position(of: rule.device).map({ devices[$0] }) {
      if case .state(let state) = rule.trigger, let word = try? StateWord(state, of: device) {
        words.append(("state", word, device))
      }
      if rule.trigger == .away, let flaw = rule.flaw {
        note(entry.problem("state", "can never be offline, as \(flaw)"), isFault: true)
      }
    }
    for (key, word, device) in words {
      guard let complaint = word.complaint(about: device) else { continue }
      note(entry.problem(key, "may never hold: \(complaint)"), isFault: word.doubt != .unlisted)
    }
  }

  private mutating func note(_ problem: ConfigProblem, isFault: Bool) {
    if isFault { faults.append(problem) }
    if warnings.count < ConfigProblem.mostWarnings { warnings.append(problem) }
  }
}
