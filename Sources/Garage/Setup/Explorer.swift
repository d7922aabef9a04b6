import GarageConfig
import GarageCore
import GarageDevices
import GarageKeys
import GarageLinks
import GarageRuntime
import JSON
import Platform
import TextKit

/// Finds the devices that announce themselves on the broker, or those of one ESPHome device. It only
/// ever listens.
package struct Explorer {
  package struct Results {
    package let survey: Survey
    /// The present state of each finding, by its name.
    package let statuses: [String: DeviceStatus]
    /// False if the broker may have dropped announcements.
    package let isComplete: Bool

    init(_ survey: Survey, statuses: [DeviceStatus], isComplete: Bool) {
      self.survey = survey
      self.statuses = Dictionary(statuses.map { ($0.name, $0) }) { first, _ in first }
      self.isComplete = isComplete
    }
  }

  private let session: Session
  private let deadline: Seconds

  package init(in session: Session, deadline: Seconds) {
    self.session = session
    self.deadline = deadline
  }

  private var workspace: Workspace { session.workspace }

  /// `config` is the file as it was written. For `listening` more seconds, it also takes
  /// announcements that are not retained.
  package func explore(for blank: Discovery, listening: Seconds, beside config: JSONValue)
    throws(Failure) -> Results
  {
    guard workspace.config.broker?.service != .adafruit else {
      throw Failure(
        .usage,
        "Adafruit IO has no discovery, and bans those who look for it;"
          + " use `garagectl add` with the preset adabox or adafruit")
    }
    let (discovery, isComplete) = try announcements(into: blank, listening: listening)
    let (survey, devices) = self.survey(discovery, beside: config)
    var house = House(devices)
    let topics = house.topics.filter { $0.link == .broker }.map(\.name)
    if !topics.isEmpty {
      var unheard = Set(topics)
      let collector = try RetainedCollector(in: session, deadline: deadline) {
        unheard.remove($0.topic.name)
        _ = house.receive($0, at: .now)
      }
      defer { collector.close() }
      try collector.collect(topics) { unheard.isEmpty }
    }
    return Results(survey, statuses: house.statuses, isComplete: isComplete)
  }

  package func explore(_ device: ESPHomeDevice, for blank: Discovery, beside config: JSONValue)
    throws(Failure) -> Results
  {
    var discovery = blank
    discovery.answers = [
      try session.loop.wait {
        ESPHomeSurvey(of: device, deadline: deadline, on: workspace.system, done: $0)
      }.get()
    ]
    let (survey, devices) = self.survey(discovery, beside: config)
    let runtime = session.runtime(devices.filter { $0.links == [LinkID(device)] }, for: .probe)
    let snapshot = session.loop.wait { runtime.snapshot(deadline: deadline, done: $0) }
    return Results(survey, statuses: snapshot.statuses, isComplete: true)
  }

  /// The findings that the config reader takes, and the devices that they stand for.
  private func survey(_ discovery: Discovery, beside config: JSONValue) -> (Survey, [Device]) {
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
    return (survey, devices + workspace.config.devices.filter { known.contains($0.name) })
  }

  /// Takes what is retained on the filters, and goes on for as long as that makes them grow.
  private func announcements(into blank: Discovery, listening: Seconds) throws(Failure) -> (
    Discovery, isComplete: Bool
  ) {
    var discovery = blank
    let collector = try RetainedCollector(in: session, deadline: deadline) {
      discovery.hear(topic: $0.topic.name, payload: $0.payload)
    }
    defer { collector.close() }
    collector.tooLarge = { discovery.miss(topic: $0.name) }
    var (filters, pause, isComplete) = ([String](), listening, true)
    while discovery.filters != filters {
      filters = discovery.filters
      try collector.collect(filters)
      if isComplete { isComplete = try collector.confirmNothingWasDropped(sparing: pause) }
      try collector.listen(for: pause)
      pause = 0
    }
    return (discovery, isComplete)
  }
}
