import CommandKit
import GarageConfig
import GarageCore
import GarageDevices
import GarageRuntime
import Platform
import TextKit

/// One run of a command: what was typed, and the way to its surroundings.
struct CommandContext {
  let invocation: Invocation
  let loop: EventLoop
  /// The uptime from which `--timeout` counts.
  var start: Seconds { stopwatch.start }
  private let stopwatch = Stopwatch()

  private final class Stopwatch {
    var start = Clock.uptime
  }

  init(_ invocation: Invocation, loop: EventLoop = EventLoop()) {
    self.invocation = invocation
    self.loop = loop
  }

  var operands: [String] { invocation.operands }
  var file: ConfigFile { ConfigFile(chosen: invocation.value(of: .config)) }

  /// Leaves out of `--timeout` the time that the user has taken to answer.
  func restartClock() { stopwatch.start = Clock.uptime }

  func has(_ option: Option) -> Bool { invocation.has(option) }

  func duration(_ option: Option) throws(Failure) -> Seconds? {
    guard let text = invocation.value(of: option) else { return nil }
    guard let duration = Seconds(duration: text) else {
      throw Failure(.usage, "\(option.flag) cannot be \(text.quoted); \(Seconds.durationAdvice)")
    }
    return duration
  }

  /// `--timeout`, or else what a read of `devices` needs.
  func timeout(for devices: [Device]) throws(Failure) -> Seconds {
    let timeout = try duration(.timeout) ?? Read.defaultTimeout(for: devices)
    guard timeout > 0 else { throw Failure(.usage, "--timeout must be above 0") }
    return timeout
  }

  /// Loads the config, and shows its warnings.
  func workspace() throws(Failure) -> Workspace {
    try Init.offer(before: self)
    let (config, warnings) = try file.load()
    let workspace = workspace(for: config)
    workspace.trace?("read \(file.path.escaped)")
    for warning in warnings { workspace.warn(warning) }
    return workspace
  }

  /// The surroundings for a config that is at hand, saved or not.
  func workspace(for config: Config) -> Workspace {
    let workspace = Workspace(config, from: file, loop: loop)
    workspace.isCommanding = invocation.path.first.flatMap(DoorVerb.init) != nil
    if has(.verbose) {
      workspace.trace = { [start] in
        Console.errors.line("[\(Int((Clock.uptime - start) * 1000)) ms] \($0)")
      }
    }
    return workspace
  }

  /// The words of a completion list. A config that cannot be read gives none.
  func names(in list: String) -> [String] {
    if Completion.list(list) == .entries {
      return ListItem.all(in: (try? file.document().root) ?? .null).map(\.name)
    }
    if list == "presets" { return Preset.all.map(\.name) }
    let config = (try? file.load().config) ?? Config()
    if Completion.list(list) == .alerts { return config.alerts.map(\.name) }
    if Completion.list(list) == .notifiers { return config.notifiers.map(\.name) }
    let devices = config.devices
    return devices.filter { list == "devices" || list == $0.kind.rawValue }.map(\.name)
  }
}

extension Option {
  static let config = Option(
    "config", value: "FILE", help: "Use this config file", completion: .files)
  static let verbose = Option("verbose", short: "v", help: "Show each step and message")
  static let json = Option("json", help: "Print JSON")
  static let timeout = Option(
    "timeout", value: "D",
    help: "Give up connecting and reading after this long (5 s, more for a slow reporter)")
}

extension Completion {
  static let devices = Completion.list("devices")
  /// The items of all lists, devices or not.
  static let entries = Completion.list("entries")
  static let doors = Completion.list(DeviceKind.door.rawValue)
}
