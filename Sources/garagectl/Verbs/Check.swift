import CommandKit
import GarageCore
import GarageRuntime
import GarageViews
import TextKit

enum Check: Verb {
  private static let warning = Option(
    "warning", short: "w", value: "D", help: "Warn of a door that has been open this long")
  private static let critical = Option(
    "critical", short: "c", value: "D", help: "A door that has been open this long is critical")
  private static let timeout = Option(
    Option.timeout.name, short: "t", value: "D", help: Option.timeout.help)

  static let command = Command(
    "check", summary: "Say how long a door has been open, as a Nagios or Icinga plugin",
    discussion: """
      Prints one line with performance data, and exits 0 for OK, 1 for WARNING, 2 for CRITICAL and \
      3 for UNKNOWN: no current state, no broker, or bad usage. With neither -w nor -c, they are \
      10m and 30m. Any state but closed counts as open. A contact that says open or closed counts as a door.

      To know since when, somebody must look at least every 15 minutes: this check, or a watcher.
      """,
    operands: [
      Operand("NAME", .many, help: "The devices; every door if left out", completion: .devices)
    ],
    options: [warning, critical, timeout],
    examples: [Example("garagectl check left -w 10m -c 1h", "Check one door")],
    usageExitCode: NagiosCheck.Level.unknown.rawValue)

  static func run(_ context: CommandContext) -> ExitCode {
    let check: NagiosCheck
    do { check = try self.check(context) } catch { check = NagiosCheck(failure: error.message) }
    context.say(check.text)
    // Here alone the numbers are Nagios's.
    return ExitCode(rawValue: check.level.rawValue) ?? .noState
  }

  private static func check(_ context: CommandContext) throws(Failure) -> NagiosCheck {
    let workspace = try context.workspace()
    let devices =
      context.operands.isEmpty
      ? workspace.config.doors.filter { !$0.sources.isEmpty }
      : try workspace.config.devices(matching: context.operands)
    guard !devices.isEmpty else {
      throw Failure(.usage, "the config has no door that reports its state; name a device")
    }
    let limits = try limits(for: devices, context)
    let snapshot = try context.snapshot(of: devices, in: workspace)
    if context.has(warning) || context.has(critical),
      let other = snapshot.statuses.first(where: { !$0.opensAndCloses && $0.state.value != nil })
    {
      workspace.diagnostics.warn(needlessLimits(for: other.name))
    }
    if snapshot.failures.count == devices.count, let failure = snapshot.failures[devices[0].name] {
      throw failure
    }
    return NagiosCheck(snapshot.statuses, limits, at: .now)
  }

  private static func needlessLimits(for name: String) -> String {
    "-w and -c say how long a door may be open, and have no effect on \(name);"
      + " to test its value, use `garagectl is \(name) --above N` or an alert"
  }

  private static func limits(for devices: [Device], _ context: CommandContext) throws(Failure)
    -> NagiosCheck.Thresholds
  {
    let given = [warning, critical].compactMap(context.invocation.value(of:))
    // A number without a unit of time was surely meant as the sensor's value.
    let areTimes = given.allSatisfy { Double(decimal: $0) == nil && Seconds(duration: $0) != nil }
    let mayOpen = devices.contains {
      $0.kind == .door || $0.sensor?.words.entries.contains { $0.meaning == "open" } == true
    }
    guard areTimes || mayOpen else { throw Failure(.usage, needlessLimits(for: devices[0].name)) }
    let limits = NagiosCheck.Thresholds(
      warning: try context.duration(warning), critical: try context.duration(critical))
    if let warning = limits.warning, let critical = limits.critical, warning > critical {
      throw Failure(.usage, "-w must not be longer than -c")
    }
    return limits
  }
}
