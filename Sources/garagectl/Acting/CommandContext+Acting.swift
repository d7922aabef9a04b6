import CommandKit
import GarageCore
import GarageRuntime
import GarageSetup
import GarageViews
import Platform

extension CommandContext {
  /// Connects, sees a command through on each device, prints the outcomes, and disconnects.
  func perform(_ command: DeviceCommand, on targets: [Device], in workspace: Workspace)
    throws(Failure)
    -> [CommandResult]
  {
    var options = CommandOptions(timeout: 0)
    options.conditions = try conditions(in: workspace)
    let devices = options.devices(toCommand: targets)
    options.timeout = try timeout(for: devices)
    (options.waits, options.isDryRun) = (!has(.noWait), has(.dryRun))
    let hasDoor = targets.contains { ($0.scene?.devices ?? [$0]).contains { $0.kind == .door } }
    let mark = hasDoor ? HookMark.current : nil
    let ban = HookMark.doorBan
    if mark == .test {
      workspace.diagnostics.warn("a test of a notifier started this, so it is a dry run; \(ban)")
      options.isDryRun = true
    }
    let console = QueuedConsole(on: loop)
    defer { console.close() }
    let session = session(workspace)
    let runtime = session.runtime(devices, for: .command)
    if mark == .real { runtime.commands.doorBan = ban }
    let deadline = Clock.uptime + options.timeout
    let countdown = Countdown(for: self) {
      let waits = runtime.commands.progress.map(\.progress)
      return waits.isEmpty
        ? nil : (waits.map(\.text).joined(separator: ", "), waits.map(\.end).max())
    }
    runtime.add(countdown)
    var report = CommandReport()
    let status = { (request: CommandRequest) in
      runtime.monitor.house.status(of: request.device.name)
    }
    let tell = { (result: CommandResult, request: CommandRequest) in
      countdown.clear()
      report.add(result, of: request, status: status(request))
      if result.code != .done || announces { result.show() }
    }
    let printer = runtime.events.subscribe { event, _ in
      if case .command(let request, .ended(let result)) = event { tell(result, request) }
    }
    var isReading = false
    let signals = loop.on(Signal.ending) { _ in
      isReading = false
      runtime.commands.interrupt()
    }
    defer { withExtendedLifetime(printer, signals.cancel) }
    var results: [CommandResult] = []
    let all = targets.map { CommandRequest(command, to: $0, options, by: .commandLine) }
    let leftOut = has(.allDoors) ? all.compactMap { LeftOutDoor($0, in: workspace) } : []
    let requests = all.filter { request in
      !leftOut.contains { $0.request.device.name == request.device.name }
    }
    for door in leftOut { runtime.commands.callOffElsewhere(for: door.request) { _ in } }
    do throws(Failure) { try runtime.commands.submit(requests) { results.append($0) } } catch {
      // A stop that the door cannot take still calls off the closes of other machines.
      session.shutDown(runtime)
      throw error
    }
    runtime.monitor.start(deadline: deadline)
    if !leftOut.isEmpty {
      isReading = true
      runtime.reader.read(
        leftOut.map(\.request.device), .init(isCautious: true), deadline: deadline
      ) {
        isReading = false
      }
    }
    loop.run { results.count == requests.count && !isReading }
    // These come last, since one may be another name of a door that has just moved.
    for door in leftOut {
      let result = door.result(for: status(door.request), in: workspace)
      results.append(result)
      tell(result, door.request)
    }
    if has(.json) {
      Console.output.line(report.json(exit: results.map(\.code).max() ?? .done).compact)
    }
    session.shutDown(runtime)
    if report.hasSent { CommandTable.hasSent = true }
    return results
  }

  /// Whether good news is printed. A script may want JSON instead, or nothing.
  var announces: Bool { !has(.json) && !has(.quiet) }

  /// Whether the user may be offered another try. A script gets one answer.
  var mayOfferRetry: Bool { Prompt.isPossible && announces }

  private func conditions(in workspace: Workspace) throws(Failure) -> [Condition] {
    var conditions: [Condition] = []
    for text in invocation.values(of: .condition) {
      conditions += try workspace.config.conditions(in: text)
    }
    workspace.warnOfUnlistedWords(in: conditions)
    return conditions
  }

  /// Gives an agent a command, after asking if it would wipe the device's settings.
  func perform(_ command: AgentCommand, on device: Device, _ agent: Agent, in workspace: Workspace)
    throws(Failure) -> ExitCode
  {
    var command = command
    if try file.apps.instruction(for: command, to: agent).wipesSettings, !has(.dryRun) {
      let question = "This wipes the settings of \(device.name). Go ahead?"
      command.mayWipe = has(.yes) || (Prompt.isPossible && Prompt.confirm(question, default: false))
    }
    return try perform(.agent(command), on: [device], in: workspace)[0].code
  }
}

extension Option {
  static let quiet = Option("quiet", short: "q", help: "Print only warnings and errors")
  static let noWait = Option("no-wait", help: "End once the command is sent, without confirmation")
    .risky()
  static let dryRun = Option("dry-run", help: "Say what would be sent, and send nothing")
  /// The flags of every command that acts.
  static let acting: [Option] = [.noWait, .dryRun, .quiet, .timeout]
  static let condition = Option(
    "if", value: "CONDITION",
    help: "Send nothing unless this holds: \(Condition.grammar). False exits 5, and unknown 3",
    isRepeatable: true)
}

extension Workspace {
  func warnOfUnlistedWords(in conditions: [Condition]) {
    for condition in conditions where condition.word?.doubt == .unlisted {
      diagnostics.warn(condition.word?.complaint(about: condition.device) ?? "")
    }
  }
}

extension CommandResult {
  func show() {
    if code == .done { Console.output.line(message) } else { complain(message) }
  }
}
