import CommandKit
import GarageConfig
import GarageCore
import GarageDevices
import GarageHistoryStore
import GarageRuntime
import GarageSetup
import GarageViews
import JSON
import Platform
import TextKit

/// One run of a command: what was typed, and the way to its surroundings.
struct CommandContext {
  let invocation: Invocation
  let loop: EventLoop
  /// The uptime from which `--timeout` counts.
  var start: Seconds { record.start }
  /// All that `say` has kept.
  var message: String? { record.lines.isEmpty ? nil : record.lines.joined(separator: "\n") }
  private let record = Record()
  /// Another user's config, in place of our default one.
  private var othersConfig: String?

  private final class Record {
    var start = Clock.uptime
    var lines: [String] = []
  }

  init(_ invocation: Invocation, loop: EventLoop = EventLoop()) {
    self.invocation = invocation
    self.loop = loop
  }

  var operands: [String] { invocation.operands }
  var file: ConfigFile {
    ConfigFile(
      chosen: invocation.value(of: .config) ?? othersConfig,
      workingFolder: ThisProcess.workingFolder,
      on: loop.system)
  }

  /// The same run, with the config that `account` has by default. Under sudo, ours would be root's.
  func onBehalf(of account: UserAccount?) -> CommandContext {
    guard let account, account.name != UserAccount.current?.name,
      ThisProcess.variable("GARAGECTL_CONFIG") == nil
    else { return self }
    var context = self
    context.othersConfig = "\(account.home)/.config/garagectl/config.json"
    return context
  }

  /// Leaves out of `--timeout` the time that the user has taken to answer.
  func restartClock() { record.start = Clock.uptime }

  func has(_ option: Option) -> Bool { invocation.has(option) }

  /// Prints text, or under `--json` keeps it for the `message` that is printed at the end.
  func say(_ text: String) {
    if has(.json) { record.lines.append(text) } else { Console.output.line(text) }
  }

  func duration(_ option: Option) throws(Failure) -> Seconds? {
    guard let text = invocation.value(of: option) else { return nil }
    guard let duration = Seconds(duration: text) else {
      throw Failure(.usage, "\(option.flag) cannot be \(text.quoted); \(Seconds.durationAdvice)")
    }
    return duration
  }

  func givenTimeout() throws(Failure) -> Seconds? {
    guard try duration(.timeout) != 0 else { throw Failure(.usage, "--timeout must be above 0") }
    return try duration(.timeout)
  }

  /// `--timeout`, or else what a read of `devices` needs.
  func timeout(for devices: [Device]) throws(Failure) -> Seconds {
    try givenTimeout() ?? Reader.defaultTimeout(for: devices)
  }

  /// Loads the config, and shows its warnings.
  func workspace() throws(Failure) -> Workspace {
    if othersConfig == nil { try Init.offer(before: self) }
    let (config, warnings) = try file.load()
    let workspace = workspace(for: config)
    workspace.diagnostics.trace?("read \(file.path.escaped)")
    for warning in warnings { workspace.diagnostics.warn(warning) }
    if othersConfig == nil { workspace.takeOverFormerFolder() }
    return workspace
  }

  /// Shows a step, under `--verbose`.
  var trace: ((String) -> Void)? {
    guard has(.verbose) else { return nil }
    return { [start] in Console.errors.line("[\(Int((Clock.uptime - start) * 1000)) ms] \($0)") }
  }

  /// Changes the config, as `ConfigFile.edit` does.
  @discardableResult
  func edit(_ change: (inout JSONDocument) throws -> Void) throws(Failure) -> Config {
    let config = try file.edit(change)
    trace?("saved \(file.path.escaped)")
    return config
  }

  /// The workspace of a config that is at hand, saved or not.
  func workspace(for config: Config) -> Workspace {
    let diagnostics = Diagnostics { complain("warning: " + $0) }
    diagnostics.trace = trace
    let history = HistoryWorker(on: loop) { diagnostics.warn($0) }
    return Workspace(config, from: file, on: loop.system, diagnostics, history: history)
  }

  func session(_ workspace: Workspace) -> Session {
    Session(workspace, on: loop, movesDoors: invocation.path.first.flatMap(DoorVerb.init) != nil)
  }

  /// Reads the devices once. All verbs that ask and end get their states here.
  func snapshot(of devices: [Device], withPast: Bool = false, in workspace: Workspace)
    throws(Failure) -> Snapshot
  {
    let deadline = start + (try timeout(for: devices))
    let runtime = session(workspace).runtime(devices, for: .read)
    let subject = devices.count == 1 ? devices[0].name : "\(devices.count) devices"
    runtime.add(Countdown(for: self) { ("waiting for \(subject)", deadline) })
    return loop.wait { runtime.snapshot(withPast: withPast, deadline: deadline, done: $0) }
  }

  /// The words of a completion list. A config that cannot be read gives none.
  func names(in list: String) -> [String] {
    if Completion.list(list) == .entries {
      return ListItem.all(in: (try? file.document().root) ?? .null).map(\.name)
    }
    if list == "presets" { return Preset.all.map(\.name) }
    let config = (try? file.load().config) ?? Config()
    if Completion.list(list) == .alerts { return config.alertEntries.map(\.name) }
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

extension TimeFormatter {
  static var current: TimeFormatter { TimeFormatter(now: .now) }
}
