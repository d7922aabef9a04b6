import GarageCore
import TextKit

extension Session {
  /// Finds the last wills that are retained beside the states of devices which name none. Without
  /// one, a dead device's retained state passes for current.
  package func checkLastWills(of devices: [Device], timeout: Seconds) -> [Diagnosis] {
    let chosen = devices.filter { $0.availability.isEmpty && !$0.foldersNearState.isEmpty }
      .prefix(100)
    guard !chosen.isEmpty else { return [] }
    let states = Set(workspace.config.devices.flatMap(\.sources).map(\.topic.name))
    var wills: [String: (topic: String, word: String)] = [:]
    let filters = Set(chosen.flatMap(\.foldersNearState)).sorted().map { $0 + "/+" }
    // An ACL may forbid these wildcards, which is no fault of the config.
    _ = try? BrokerTap(filters, in: self, timeout: timeout) { message, _ in
      let (topic, word) = (message.topic.name, String(decoding: message.payload, as: UTF8.self))
      guard message.isRetained, !states.contains(topic), let end = topic.lastIndex(of: "/"),
        Self.isOnline(word, on: topic[end...].dropFirst().lowercased()) != nil
      else { return }
      wills[String(topic[..<end])] = (topic, word)
    }
    return chosen.compactMap { device in
      guard let will = device.foldersNearState.lazy.compactMap({ wills[$0] }).first else {
        return nil
      }
      let isDead = Self.isOnline(will.word, on: "online") == false
      let words =
        ["online", "offline"].contains(will.word.lowercased())
        ? "" : ", with --payload-available and --payload-not-available"
      return Diagnosis(
        isDead && device.kind == .door ? .fault : .note, device.name,
        "\(will.word.quoted) is retained on \(will.topic.escaped)"
          + (isDead ? ", so its state may be old" : "") + "; if that is its last will, run"
          + " `garagectl edit \(device.name) --availability-topic \(will.topic.escaped)`\(words)")
    }
  }

  /// Nil for what is no last will. A yes or no is one only under such a name.
  private static func isOnline(_ word: String, on name: String) -> Bool? {
    let words = ["online": true, "offline": false, "connected": true, "disconnected": false]
    let isWill = ["lwt", "will", "online", "connected", "available", "availability"].contains(name)
    return words[word.lowercased()] ?? (isWill ? Bool(setting: word) : nil)
  }
}

extension Device {
  /// The levels above its state topic, the nearest first. Tasmota has its will under `tele`.
  fileprivate var foldersNearState: [String] {
    guard let topic = sources.first?.topic, topic.link == .broker, !topic.hasWildcard else {
      return []
    }
    let levels = topic.name.split(separator: "/", omittingEmptySubsequences: false)
    let folders = (1...levels.count).reversed().prefix(4).map {
      levels.prefix($0).joined(separator: "/")
    }
    return (folders + folders.compactMap { $0.after(prefix: "stat/").map { "tele/" + $0 } })
      .filter { !$0.isEmpty }
  }
}
