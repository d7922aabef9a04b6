import JSON
import Testing

/// Home Assistant and garagectl read the same generated devices from one broker.
@Suite(.endToEnd, .outside) struct DiscoveryComparisonTests {
  private func normal(_ state: String, of announcement: Announcement) -> String {
    if let number = Double(state) { return String(number) }
    return announcement.words[state] ?? (state == "unavailable" ? "offline" : state)
  }

  @Test func generatedAnnouncementsGiveTheStatesThatHomeAssistantShows() throws {
    let home = try Home()
    try home.configure([:])
    var generator = AnnouncementGenerator(seed: 15)
    let announcements = (0..<250).map { generator.announcement(named: "d\($0)") }
    let devices = try home.broker.client()
    for (topic, payload) in announcements.flatMap(\.messages) {
      devices.send(topic, payload, retain: true)
    }
    try devices.settle()
    let web = try Socket.reserved()
    let reference = try startHomeAssistant("mqtt", "\(home.broker.port)", "\(web.port)", in: home)

    let found = try home.run("discover", "--json", "--timeout", "60").json
    var ours: [String: String] = [:]
    for device in found["devices"]?.array ?? [] {
      let state = device["state"]?.string ?? ""
      // Home Assistant has no word of its own for a device that has not reported yet.
      let word = state == "waiting" ? "unknown" : state
      ours[device["name"]?.string ?? ""] = Double(state).map { String($0) } ?? word
    }
    // Two programs that both find nothing, or nothing but the unknown, would agree too.
    #expect(ours.values.count { !["unknown", "offline"].contains($0) } > 150)

    func differences() throws -> [String] {
      var theirs: [String: String] = [:]
      for line in reference.output.lines {
        let report = try JSONValue(parsing: Array(line.utf8))
        theirs[report["name"]?.string ?? ""] = report["state"]?.string
      }
      return announcements.compactMap { announcement in
        let expected = theirs[announcement.name].map { normal($0, of: announcement) }
        guard ours[announcement.name] != expected else { return nil }
        return "\(announcement.messages): \(ours[announcement.name] ?? "-"), not \(expected ?? "-")"
      }
    }
    try waitUntil("Home Assistant to start: \(reference)", timeout: 180) {
      !reference.output.isEmpty || !reference.isRunning
    }
    try? waitUntil("agreement") { try differences().isEmpty || !reference.isRunning }
    let left = try differences()
    #expect(left.count == 0, "\(left.prefix(20).joined(separator: "\n"))\n\(reference.errors)")
  }
}
