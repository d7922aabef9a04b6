import GarageConfig
import GarageCore
import GarageDevices
import GarageKeys
import GarageMQTT
import GarageRuntime
import JSON
import Platform
import SystemKit
import TextKit

/// Finds the devices that announce themselves on the broker. It only ever listens.
package struct Explorer {
  /// MQTT does not promise that retained messages come before a later answer.
  private static let lateDelivery: Seconds = 0.3

  private let session: Session
  private let deadline: Seconds

  package init(in session: Session, deadline: Seconds) {
    self.session = session
    self.deadline = deadline
  }

  private var workspace: Workspace { session.workspace }

  /// What is announced, and the present state of each finding, by its name.
  ///
  /// `config` is the file as it was written. For `listening` more seconds, it also takes
  /// announcements that are not retained.
  package func explore(prefix: String, listening: Seconds, beside config: JSONValue)
    throws(Failure) -> (survey: Survey, statuses: [String: DeviceStatus])
  {
    guard workspace.config.broker?.service != .adafruit else {
      throw Failure(
        .usage,
        "Adafruit IO has no discovery, and bans those who look for it;"
          + " use `garagectl add` with the preset adabox or adafruit")
    }
    var discovery = Discovery(prefix: prefix)
    try listen(
      to: { discovery.filters }, lingering: listening,
      hear: { discovery.hear(topic: $0.topic.name, payload: $0.payload) },
      tooLarge: { discovery.miss(topic: $0.name) })

    var devices: [Device] = []
    let survey = discovery.survey(beside: ConfiguredDevices(config: config)) { finding in
      do throws(ConfigProblem) {
        devices += try Config([finding.list.rawValue: [finding.entry]]).devices
        return nil
      } catch {
        let path = Array(error.path.dropFirst(2))
        return path.isEmpty
          ? "it \(error.message)" : "its \(ConfigProblem(path, error.message).text)"
      }
    }
    let known = Set(survey.findings.filter(\.isConfigured).map(\.name))
    var house = House(devices + workspace.config.devices.filter { known.contains($0.name) })
    let topics = house.topics.filter { $0.link == .broker }.map(\.name)
    if !topics.isEmpty {
      try listen(to: { topics }, hear: { _ = house.receive($0, at: .now) })
    }
    return (survey, Dictionary(house.statuses.map { ($0.name, $0) }) { first, _ in first })
  }

  /// Takes what is retained on `filters`, and goes on for as long as that makes them grow.
  private func listen(
    to filters: () -> [String], lingering: Seconds = 0, hear: @escaping (Message) -> Void,
    tooLarge: @escaping (Topic) -> Void = { _ in }
  ) throws(Failure) {
    let (loop, link) = (
      session.loop, try session.connector.makeLink(.broker, config: workspace.config)
    )
    defer { link.close() }
    var (isUp, hasHeard) = (false, false)
    var failure: Failure?
    var current = filters()
    link.open(topics: current, deadline: deadline) { [workspace] event in
      switch event {
      case .up: isUp = true
      case .down(let reason): failure = reason
      case .message(let message):
        workspace.diagnostics.trace?(
          "got \(message.quotedPayload) on \(message.topic.name.escaped)")
        hasHeard = true
        hear(message)
      case .oversize(let topic, _): tooLarge(topic)
      case .refused(let topic):
        workspace.diagnostics.warn(topic.refusal)
      case .warning(let text): workspace.diagnostics.warn(text)
      }
    }
    loop.run { isUp || failure != nil }

    var pause = lingering
    while failure == nil {
      var isCaughtUp = false
      link.roundTrip(timeout: max(0, deadline - Clock.uptime)) { isCaughtUp = true }
      loop.run { isCaughtUp || failure != nil }
      var isOver = false
      loop.after(max(pause, hasHeard ? 0 : Self.lateDelivery)) { isOver = true }
      loop.run { isOver || failure != nil }
      guard filters() != current else { break }
      (current, pause) = (filters(), 0)
      link.listen(to: current, renewing: [])
    }
    if let failure { throw failure }
  }
}
