import GarageCore
import GarageRuntime
import Platform
import SystemKit
import TextKit

/// Listens to all the topics of some devices, and says what is wrong with them.
package final class DeviceExamination: Observer {
  package private(set) var retainedFaults: [RetainedFault] = []
  package private(set) var diagnoses: [Diagnosis] = []
  private let monitor: Monitor
  private var heard: Set<Topic> = []
  private var retained: [Topic: Message] = [:]
  private var warnings: [String] = []

  /// Returns when the examination is over.
  package init(_ devices: [Device], in session: Session, deadline: Seconds) {
    let runtime = session.runtime(devices, for: .examine)
    monitor = runtime.monitor
    runtime.add(self)
    monitor.start(deadline: deadline)
    session.loop.wait { done in
      runtime.reader.read(devices, .init(isCautious: true), deadline: deadline) { done(()) }
    }
    awaitCommandTopics(until: deadline, on: session.loop)
    findStaleMessages(of: devices, in: session.workspace)
    diagnoses = monitor.house.statuses.flatMap(diagnose)
    diagnoses += warnings.map { Diagnosis(.fault, "devices", $0) }
    session.shutDown(runtime)
  }

  package func handle(_ event: Event, at now: Instant) {
    if let command = RetainedFault(event) { retainedFaults.append(command) }
    if case .warning(let text, _) = event { warnings.append(text) }
    if case .received(let message) = event {
      heard.insert(message.topic)
      if message.isRetained { retained[message.topic] = message }
    }
  }

  /// A read ends with the last state, but what is retained on a command topic comes after that.
  private func awaitCommandTopics(until deadline: Seconds, on loop: EventLoop) {
    var broker: Connection? { monitor[.broker] }
    guard broker?.state == .up else { return }
    let limit = loop.at(deadline) {}
    loop.run { broker?.state != .up || broker?.caughtUp != nil || !limit.isActive }
    limit.cancel()
    guard let caughtUp = broker?.caughtUp else {
      return warnings.append("the broker did not send all that it retains in time; raise --timeout")
    }
    loop.wait { done in loop.at(min(deadline, caughtUp + 0.3)) { done(()) } }
  }

  private func findStaleMessages(of devices: [Device], in workspace: Workspace) {
    // Removing a message sends an empty one, which no door's command topic may get this way.
    let commandTopics = Set(workspace.config.doors.flatMap { $0.door?.actuator?.topics ?? [] })
    for door in devices where door.kind == .door {
      for topic in monitor.house.topics(of: door.name) where !commandTopics.contains(topic) {
        guard let message = retained[topic], topic.link == .broker,
          monitor.house.isOverruled(message, for: door.name, at: .now)
        else { continue }
        retainedFaults.append(RetainedFault(.stale, message, of: door))
      }
    }
  }

  private func diagnose(_ status: DeviceStatus) -> [Diagnosis] {
    let device = status.device
    if let failure = monitor.failure(of: device) {
      return [Diagnosis(.fault, device.name, failure.message)]
    }
    var found: [(level: Diagnosis.Level, text: String)] = []
    for warning in warnings {
      guard let text = warning.after(prefix: "\(device.name): ") else { continue }
      found.append((.fault, text))
      warnings.removeAll { $0 == warning }
    }
    if status.state == .offline {
      found.append((.fault, "it is offline; check its power and its network"))
    } else if device.sources.isEmpty {
      found.append((.ok, "it reports no state, so there is none to check"))
    } else if let absence = status.absence {
      // A sensor on a battery may sleep until it has news.
      if found.isEmpty, !retainedFaults.contains(where: { $0.door == device && $0.kind == .stale })
      {
        found.append((device.kind == .door ? .fault : .note, absence))
      }
    } else {
      let mark = status.isAssumed ? " (assumed)" : ""
      found.append((.ok, status.state.text.clipped(to: 80).escaped + mark))
    }
    found += status.upgradeNotes.map { (.note, $0) }
    if status.isObstructed {
      found.append((.note, "it is obstructed; clear its way"))
      warnings.removeAll { $0 == "\(device.name) is obstructed" }
    }
    for topic in device.availability.map(\.source.topic) where !heard.contains(topic) {
      found.append((.note, "nothing is retained on \(topic.name.escaped); check that topic"))
    }
    if device.echoesCommands {
      found.append(
        (.note, "it cannot be moved, as it has one topic for states and commands; give it two"))
    }
    found += retainedFaults.filter { $0.door == device }.map { (.fault, $0.warning) }
    return found.map { Diagnosis($0.level, device.name, $0.text) }
  }
}
