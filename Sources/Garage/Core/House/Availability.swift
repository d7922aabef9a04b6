/// What a device's availability topics last said.
struct Availability {
  private let topics: [Topic]
  private let mode: Device.AvailabilityMode
  private var words: [Bool?]
  private var latest: Bool?
  private(set) var isHeardLive = false

  init(of device: Device) {
    topics = device.availability.map(\.source.topic)
    mode = device.availabilityMode
    words = topics.map { _ in nil }
  }

  /// Nil until one of them has spoken.
  var isOnline: Bool? {
    guard words.contains(where: { $0 != nil }) else { return nil }
    switch mode {
    case .all: return !words.contains(false)
    case .any: return words.contains(true)
    case .latest: return latest
    }
  }

  var isPartlyUnheard: Bool { words.contains(nil) }

  /// The topics that make the device offline.
  var offlineTopics: [String] {
    isOnline == false ? zip(topics, words).filter { $1 == false }.map(\.0.name) : []
  }

  /// Nil for a topic that was cleared.
  mutating func hear(_ isOnline: Bool?, from index: Int, isLive: Bool) {
    (words[index], latest) = (isOnline, isOnline)
    isHeardLive = isHeardLive || isLive
  }

  mutating func adopt(offlineTopics: [String]) {
    for index in topics.indices where offlineTopics.contains(topics[index].name) {
      hear(false, from: index, isLive: false)
    }
  }

  mutating func forget(_ link: LinkID) {
    for index in topics.indices where topics[index].link == link {
      (words[index], isHeardLive) = (nil, false)
    }
  }
}
