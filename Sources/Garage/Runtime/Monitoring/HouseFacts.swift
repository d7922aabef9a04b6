import GarageAlerts
import GarageCore
import GarageRules
import TextKit

/// What one process knows of the house, as rules ask for it.
struct HouseFacts: RuleFacts {
  let now: Instant
  var leads = false
  var steadySince = Seconds.infinity
  var resumed = -Seconds.infinity
  /// Why nothing may be sent.
  var ban: String?
  /// The names of the alerts about a device that have gone out.
  var raisedAlerts: (String) -> [String] = { _ in [] }
  private let monitor: Monitor
  private let workspace: Workspace

  init(_ monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
    now = workspace.system.scheduler.now
  }

  var zone: Int { workspace.system.scheduler.zone }
  var isBehind: Bool { monitor.isBehind }

  func status(of device: Device) -> DeviceStatus {
    monitor.house.status(of: device.name) ?? DeviceStatus(device, .unknown)
  }

  func past(of device: Device) -> StatePast? { monitor.house.past(of: device.name) }

  func isConnected(to device: Device) -> Bool {
    monitor.connections(of: device).allSatisfy { $0.state == .up }
  }

  func isAbsenceTold(of device: Device, to notifiers: [String]) -> Bool {
    let subjects = [device.name] + (device.links.contains(.broker) ? [AlertRule.broker] : [])
    let told = workspace.config.alerts.filter {
      ($0.trigger == .away || $0.trigger == .brokerAway) && subjects.contains($0.device)
        && raisedAlerts($0.device).contains($0.name)
    }
    return !told.isEmpty && Set(notifiers).isSubset(of: told.flatMap(\.notifiers))
  }

  func obstacle(to step: Rule.Step) -> Obstacle? {
    let (device, status) = (step.device, status(of: step.device))
    let ledger = device.kind == .door ? try? workspace.ledgers.read(device) : nil
    if let hold = ledger?.holds.asked(at: now) {
      return Obstacle(.held, "the end of the hold: \(device.name) is held \(hold.term(at: now))")
    }
    if let ban { return Obstacle(ledger == nil ? .lasting : .passing, "\(ban); nothing was sent") }
    guard isConnected(to: device) else {
      let failure = monitor.failure(of: device)?.message
      return Obstacle(
        failure == nil ? .passing : .lasting,
        "\(device.name): \(failure ?? "it is not connected"); nothing was sent")
    }
    guard case .door(let command) = step.command else {
      return status.state == .offline
        ? Obstacle(.lasting, "\(device.name) is offline; nothing was sent") : nil
    }
    var machine: DoorMachine
    do {
      machine = try DoorMachine(command, for: device, id: "", deadline: .infinity, now: now)
    } catch {
      return Obstacle(command.isNeedless(for: status) ? .needless : .lasting, error.message)
    }
    var seen = monitor.observation(of: status)
    // The command asks again.
    seen.marks.remove(.unanswered)
    machine.observe(seen, at: now)
    guard let refusal = machine.foreseenRefusal(in: ledger ?? DoorLedger(), at: now) else {
      return nil
    }
    let text = refusal.message(for: device, verb: command.verb, status: status)
    if refusal.isRefusedForMoving || (status.doorState.isMoving && !status.isStuck) {
      return Obstacle(.passing, text)
    }
    let isBarred = if case .refused(.barred) = refusal { true } else { false }
    return Obstacle(isBarred && ledger?.holds.bar(at: now) != nil ? .barred : .lasting, text)
  }
}

extension Runtime {
  /// What each rule is waiting for, going by a snapshot that was taken with its past.
  package var outlooks: [Outlook] {
    var engine = RuleEngine()
    engine.load(workspace.config.rules, records: workspace.ruleRecords)
    let facts = HouseFacts(monitor, in: workspace)
    _ = engine.advance(with: facts)
    return engine.machines.map { machine in
      let bar = machine.rule.steps.compactMap(facts.obstacle).first { $0.kind == .barred }
      return bar.map(Outlook.hindered) ?? machine.outlook
    }
  }
}
