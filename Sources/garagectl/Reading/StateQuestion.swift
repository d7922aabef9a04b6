import CommandKit
import GarageCore
import GarageRuntime
import GarageSetup
import TextKit

/// What `is` and `wait` ask: a condition, of one device or several.
struct StateQuestion {
  static let operands = [
    Operand("NAME", help: "The device, or a pattern with * and ?", completion: .devices),
    Operand(
      "STATE", .many,
      help: "A state or value, or the rest of a condition, such as: not open for 5m",
      completion: .words(DoorState.allCases.map(\.rawValue))),
  ]
  private static let above = Option(
    "above", value: "N", help: "In place of STATE: a number above N")
  private static let below = Option(
    "below", value: "N", help: "In place of STATE: a number below N")
  static let all = Option("all", help: "In place of NAME: every door that reports its state")
  static let options = [above, below]

  let devices: [Device]
  /// For each device's name.
  let conditions: [String: [Condition]]

  /// Whether it asks for how long something has held.
  var isTimed: Bool { conditions.values.joined().contains { $0.duration != nil } }

  init(_ context: CommandContext, for duration: Seconds? = nil, in workspace: Workspace)
    throws(Failure)
  {
    let (text, isAll) = (context.operands.joined(separator: " "), context.has(Self.all))
    let hasLimit = Self.options.contains(where: context.has)
    var conditions =
      !isAll && !hasLimit && context.operands.count != 2 && text.contains(" ")
      ? try workspace.config.conditions(in: text) : try Self.conditions(context, in: workspace)
    for place in conditions.indices where duration != nil {
      guard conditions[place].duration == nil else {
        throw Failure(.usage, "give `for` or --for, not both")
      }
      conditions[place].duration = duration
    }
    workspace.warnOfUnlistedWords(in: conditions)
    devices = conditions.map(\.device).uniqued(by: \.name)
    self.conditions = Dictionary(grouping: conditions, by: \.device.name)
  }

  /// Reads NAME or `--all`, with STATE or the limits.
  private static func conditions(_ context: CommandContext, in workspace: Workspace) throws(Failure)
    -> [Condition]
  {
    var operands = context.operands[...]
    let named = context.has(Self.all) ? nil : operands.popFirst()
    let found =
      try named.map { name throws(Failure) in try workspace.config.devices(matching: [name]) }
      ?? workspace.config.doors
    let devices = found.filter { !$0.sources.isEmpty }
    guard !devices.isEmpty else {
      let subject =
        found.first.map { "\($0.name) has no state source" } ?? "the config has no doors"
      throw Failure(
        found.isEmpty ? .usage : .noState,
        subject + (found.isEmpty ? "" : "; give it a state_topic"))
    }
    let limits = try [
      Self.number(Self.above, context).map(Condition.Test.above),
      Self.number(Self.below, context).map(Condition.Test.below),
    ].compactMap { $0 }
    guard operands.isEmpty != limits.isEmpty else {
      let command = context.invocation.path[0]
      throw Failure(
        .usage,
        "\(command) needs STATE or a limit, and not both; use `\(command) NAME STATE` or `\(command) NAME --above N`"
      )
    }
    var conditions: [Condition] = []
    for device in devices {
      for limit in limits { conditions.append(try Condition(device, limit)) }
      guard !operands.isEmpty else { continue }
      let claim = operands.joined(separator: " ")
      // One argument is a value, even with spaces, if the device can have that value.
      if operands.count == 1, let word = try? StateWord(claim, of: device) {
        conditions.append(try Condition(device, .state(word)))
      } else {
        conditions += try Condition.parse(
          "it \(claim)", find: { $0 == "it" ? [device] : [] }, unknown: { Failure(.usage, $0) })
      }
    }
    return conditions
  }

  func isAnswered(by status: DeviceStatus, in house: House) -> Bool {
    conditions[status.name]?.allSatisfy {
      $0.truth(of: status, past: house.past(of: status.name), at: .now) == .yes
    } ?? false
  }

  /// The uptime at which time alone may answer it.
  func ripens(from status: DeviceStatus, in house: House) -> Seconds? {
    conditions[status.name]?.compactMap {
      $0.ripens(from: status, past: house.past(of: status.name))
    }.max()
  }

  /// Whether there is no more to wait for: a `closed` that is only assumed never becomes a yes.
  func isOver(for status: DeviceStatus, in house: House) -> Bool {
    if status.isOnlyAssumedClosed, case .state(let word)? = conditions[status.name]?.first?.test,
      word.text == DoorState.closed.rawValue
    {
      return true
    }
    return isAnswered(by: status, in: house)
  }

  /// Why a door that is only assumed closed gives no answer.
  func caveat(of status: DeviceStatus) -> String? {
    conditions[status.name]?.contains(where: \.isAboutPlace) == true ? status.caveat : nil
  }

  /// Fails for a word that is probably mistyped, unless the device reports just that.
  func checkSpelling(against statuses: [DeviceStatus]) throws(Failure) {
    for status in statuses {
      for condition in conditions[status.name] ?? [] {
        if case .mistyped(let advice) = condition.truth(of: status, at: .now) {
          throw Failure(.usage, advice)
        }
      }
    }
  }

  /// What is asked of a device, in words.
  func claim(about name: String) -> String {
    (conditions[name] ?? []).map(\.claim).joined(separator: " and ").escaped
  }

  private static func number(_ option: Option, _ context: CommandContext) throws(Failure) -> Double?
  {
    guard let text = context.invocation.value(of: option) else { return nil }
    guard let number = Double(decimal: text.trimmed()) else {
      throw Failure(.usage, "\(option.flag) cannot be \(text.quoted); use a number such as -12.5")
    }
    return number
  }
}
