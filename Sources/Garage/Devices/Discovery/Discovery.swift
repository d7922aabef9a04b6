/// Gathers what devices announce about themselves, and turns it into entries for the config.
package struct Discovery: Sendable {
  /// Home Assistant's discovery prefix.
  private let prefix: String
  private let takesDisabled: Bool
  private var announcements: [String: [UInt8]] = [:]
  private var oversize: Set<String> = []
  private var homie = HomieTree()
  /// What a device that was asked directly has told.
  package var answers: [Survey] = []

  package init(prefix: String? = nil, takesDisabled: Bool = false) {
    self.prefix = prefix ?? "homeassistant"
    self.takesDisabled = takesDisabled
  }

  /// What to subscribe to. It grows once a Homie device has shown its base topic.
  package var filters: [String] {
    ["\(prefix)/+/+/config", "\(prefix)/+/+/+/config"] + homie.filters
  }

  /// A later message replaces an earlier one, and an empty one removes it.
  package mutating func hear(topic: String, payload: [UInt8]) {
    if topic.hasPrefix(prefix + "/"), topic.hasSuffix("/config") {
      announcements[topic] = payload.isEmpty ? nil : payload
    } else {
      homie.hear(topic: topic, payload: payload)
    }
  }

  /// A message on `topic` was too large to read.
  package mutating func miss(topic: String) { oversize.insert(topic) }

  /// Everything heard so far, doors first, named so as to fit in beside `configured`.
  ///
  /// `fault` returns the config reader's error for a finding, if there is one.
  package func survey(beside configured: ConfiguredDevices, fault: (Finding) -> String?) -> Survey {
    let parts = [HomeAssistant.survey(announcements, prefix: prefix), homie.survey()] + answers
    var survey = Survey(skipped: parts.flatMap(\.skipped))
    survey.skipped += oversize.sorted().map { Skipped(topic: $0, reason: "it is too large") }
    let found = Dictionary(grouping: parts.flatMap(\.findings), by: \.list)
    var taken = configured
    var seen: Set<String> = []
    let all = ConfigList.allCases.flatMap { found[$0] ?? [] }
    // The disabled come last, so that taking them changes no other's name. Doors stay first.
    let isLast = { (finding: Finding) in finding.isDisabled && finding.list != .doors }
    for var finding in all.filter({ !isLast($0) }) + all.filter(isLast) {
      let known = taken.name(ofSameAs: finding.keys, in: finding.list)
      // One device may announce itself twice, as while it moves from entity to device discovery.
      if let known, !seen.insert(known).inserted { continue }
      if known == nil, finding.isDisabled, !takesDisabled {
        survey.skipped.append(Skipped(topic: finding.topic, reason: Skipped.disabled))
        continue
      }
      finding.isConfigured = known != nil
      finding.name = known ?? taken.freeName(for: finding.title, in: finding.list)
      if known == nil {
        if let reason = taken.doorConflict(finding.keys, in: finding.list) ?? fault(finding) {
          survey.skipped.append(Skipped(topic: finding.topic, reason: reason))
          continue
        }
        taken.add(finding.entry, to: finding.list)
        seen.insert(finding.name)
      }
      survey.findings.append(finding)
    }
    return survey
  }
}
