import CommandKit
import GarageConfig
import GarageCore
import GarageSetup
import JSON
import Platform
import TextKit

enum Doctor: Verb {
  private static let fix = Option(
    "fix",
    help: "Clear a door's stale retained reports, and retained commands; then the door may move"
  ).risky()

  static let command = Command(
    "doctor", summary: "Find out why something does not work",
    discussion: """
      Checks the config, file modes, name look-up, TLS, the login, the lease and each device's \
      topics, and gives a fix for each fault. It exits 1 if it finds one. Without --fix no door \
      moves.
      """,
    operands: [.devices],
    options: [fix, .timeout],
    examples: [
      Example("garagectl doctor", "Check everything"),
      Example("garagectl doctor left --fix", "Cure a door that opens by itself"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try Init.offer(before: context)
    var all: [Diagnosis] = []
    try examine(context) { diagnoses in
      all += diagnoses
      if !context.has(.json) { diagnoses.forEach(show) }
    }
    let faults = all.count { $0.level == .fault }
    if context.has(.json) {
      let checks = all.map { diagnosis -> JSONValue in
        [
          "level": .string(diagnosis.level.rawValue), "subject": .string(diagnosis.subject),
          "message": .string(diagnosis.text),
        ]
      }
      Console.output.line((["checks": .array(checks)] as JSONValue).compact)
    } else {
      Console.output.line(faults == 0 ? "No faults." : "\(faults.counting("fault")).")
    }
    return faults == 0 ? .done : .no
  }

  private static func examine(_ context: CommandContext, report: ([Diagnosis]) -> Void)
    throws(Failure)
  {
    let loaded: (config: Config, warnings: [String])
    do {
      loaded = try context.file.load()
    } catch {
      return report([Diagnosis(.fault, "config", error.message)])
    }
    let workspace = context.workspace(for: loaded.config)
    var devices = try workspace.config.devices(matching: context.operands)
    if devices.isEmpty { devices = workspace.config.devices }
    let timeout = try context.timeout(for: devices)
    report([Diagnosis(.ok, "config", "\(context.file.path.escaped) is valid")])
    report(loaded.warnings.map { Diagnosis(.note, "config", $0) })
    report(workspace.checkFiles() + workspace.checkPrograms() + workspace.checkAlerts())
    report(context.session(workspace).checkUpgrade())
    let steps = context.session(workspace).checkBroker(
      deadline: context.start + (try context.timeout(for: [])))
    report(steps)
    if steps.last?.level == .ok {
      report(context.session(workspace).checkLease(deadline: Clock.uptime + timeout))
    }
    if steps.last?.level != .fault { report(context.session(workspace).checkHub(timeout: timeout)) }
    if devices.isEmpty {
      report([Diagnosis(.note, "devices", "there are none; see `garagectl add`")])
    }
    if steps.last?.level == .fault { devices.removeAll { $0.links.contains(.broker) } }

    // A silent broker may have used up the time of devices that do not need it.
    let end = Clock.uptime + timeout
    let countdown = Countdown(for: context) { ("listening to the devices", end) }
    let examination = DeviceExamination(
      devices, in: context.session(workspace), deadline: end)
    countdown.finish()
    let fixable = context.has(fix) ? examination.retainedFaults : []
    report(examination.diagnoses.filter { !fixable.map(\.warning).contains($0.text) })
    report(context.session(workspace).checkLastWills(of: devices, timeout: timeout))
    for fault in fixable {
      report([clear(fault, in: context.session(workspace), timeout: timeout)])
    }
  }

  private static func clear(_ fault: RetainedFault, in session: Session, timeout: Seconds)
    -> Diagnosis
  {
    let (name, subject) = (fault.door.name, fault.subject)
    if fault.kind == .command {
      Console.errors.line(
        "Clearing the retained \(subject) sends an empty message to \(name). Some controllers take"
          + " that as a press, so the door may move.")
      guard Prompt.confirmUnlessScripted("Is the door clear? Send it?") else {
        return Diagnosis(.fault, name, fault.warning)
      }
    }
    do {
      try fault.clear(in: session, deadline: Clock.uptime + timeout)
      let advice = fault.kind == .command ? "; check that the door has not moved" : ""
      return Diagnosis(.ok, name, "cleared the retained \(subject)\(advice)")
    } catch {
      return Diagnosis(.fault, name, "could not clear the retained \(subject): \(error.message)")
    }
  }

  private static func show(_ diagnosis: Diagnosis) {
    let mark = [.ok: "ok   ", .note: "note "][diagnosis.level] ?? "FAULT"
    Console.output.line("\(mark)  \(diagnosis.subject): \(diagnosis.text)")
  }
}
