import GarageCore
import JSON
import TextKit

/// What the next watcher must know of a rule, so that it neither repeats nor forgets anything.
package struct RuleRecord: Equatable, Sendable {
  /// The blind notice, until the rule sees again.
  enum Blindness: String {
    case told
    /// An alert on the absence has taken its place.
    case replaced
  }

  private(set) var name: String
  let trigger: String
  private var steps: String
  /// The places of the steps that have had their turn, since `when` was false or the time came.
  var done: Set<Int> = []
  /// Whether the user has all that is to be said of the steps that have not.
  var isTold = false
  /// For `at`: the local day whose time came last, and when that was noticed.
  var day: (number: Int, noticed: Instant)? {
    get { dayNumber.flatMap { number in noticed.map { (number, $0) } } }
    set { (dayNumber, noticed) = (newValue?.number, newValue?.noticed) }
  }
  /// Other days on which it has fired within hours of that.
  var firedDays: [Int] = []
  var paused: Instant?
  var blindness: Blindness?
  private var dayNumber: Int?
  private var noticed: Instant?

  init(of rule: Rule) {
    name = rule.name
    trigger = rule.triggerKey
    steps = rule.stepsKey
  }

  /// Goes on for a rule with the same trigger. One that has fired stays so, whatever its steps are
  /// changed to.
  mutating func follow(_ rule: Rule) {
    if steps != rule.stepsKey, !done.isEmpty { done = Set(rule.steps.indices) }
    (name, steps) = (rule.name, rule.stepsKey)
  }

  mutating func rearm() { (done, isTold) = ([], false) }

  package init?(json: JSONValue, coder: InstantCoder) {
    guard let name = json["name"]?.string, let trigger = json["trigger"]?.string else { return nil }
    self.name = name
    self.trigger = trigger
    steps = json["steps"]?.string ?? ""
    done = Set(json["done"]?.array?.compactMap(\.int) ?? [])
    isTold = json["told"] == true
    dayNumber = json["day"]?.int.flatMap { abs($0) < 1 << 24 ? $0 : nil }
    noticed = coder.decode(json["noticed"])
    firedDays = json["fired"]?.array?.compactMap(\.int) ?? []
    paused = coder.decode(json["paused"])
    blindness = json["blind"]?.string.flatMap(Blindness.init)
  }

  /// Nil if there is nothing to remember.
  package func json(coder: InstantCoder) -> JSONValue? {
    guard !done.isEmpty || isTold || day != nil || paused != nil || blindness != nil else {
      return nil
    }
    return [
      "name": .string(name), "trigger": .string(trigger), "steps": .string(steps),
      "done": .array(done.sorted().map { JSONValue($0) }), "told": .bool(isTold),
      "day": dayNumber.map { JSONValue($0) } ?? .null, "noticed": coder.encode(noticed),
      "fired": .array(firedDays.map { JSONValue($0) }),
      "paused": coder.encode(paused), "blind": JSONValue(blindness?.rawValue),
    ]
  }
}
