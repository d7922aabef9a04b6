import TextKit

/// The topics of one connection, cut into SUBSCRIBE packets that any broker takes.
struct SubscriptionQueue {
  /// AWS IoT hangs up on more filters than this in one packet.
  static let mostFilters = 8
  /// An MQTT 3.1.1 broker does not tell its `max_packet_size`, so stay under any likely one.
  private static let usualPacketSize = 256
  /// The fixed header, the packet's id and the length of its properties.
  private static let packetOverhead = 6
  /// Mosquitto drops what it has queued for a client past 1,000 packets. This many may be owed to
  /// us: a SUBACK for each packet, and a retained message for each filter.
  private static let window = 800

  private struct Packet {
    let id: Int32
    let number: Int
    let filters: [String]
    let sent: Seconds
  }

  private let filtersPerPacket: Int
  private var topics: Set<String> = []
  private var waiting: ArraySlice<String> = []
  private var unanswered: [Packet] = []
  private var owed = 0
  /// How many packets have been sent.
  private(set) var sentCount = 0

  init(filtersPerPacket: Int) { self.filtersPerPacket = filtersPerPacket }

  var isAllSent: Bool { waiting.isEmpty }
  var isAllAnswered: Bool { waiting.isEmpty && unanswered.isEmpty }
  /// The first filter that was sent and has no answer.
  var oldestUnanswered: String? { unanswered.first?.filters.first }

  /// The uptime at which that one was sent.
  var oldestSent: Seconds { unanswered.first?.sent ?? .infinity }

  func hasAnswers(toFirst count: Int) -> Bool { unanswered.first?.number ?? .max >= count }

  /// Returns the topics to unsubscribe from.
  mutating func replace(with wanted: [String], renewing: Set<String>) -> Set<String> {
    let (known, queued) = (topics, Set(waiting))
    topics = Set(wanted)
    waiting =
      wanted.filter { !known.contains($0) || queued.contains($0) || renewing.contains($0) }[...]
    return known.subtracting(topics)
  }

  mutating func renew(_ renewed: [String]) {
    var queued = Set(waiting)
    waiting += renewed.filter { topics.contains($0) && queued.insert($0).inserted }
  }

  /// The filters of the next packet, if there is room for one. A filter that is too long to share
  /// a packet goes alone.
  mutating func takePacket(announcedSize: Int?) -> [String]? {
    guard !waiting.isEmpty, owed < Self.window else { return nil }
    var room = min(Self.usualPacketSize, announcedSize ?? .max) - Self.packetOverhead
    let fitting = waiting.prefix(filtersPerPacket).prefix {
      room -= $0.utf8.count + 3
      return room >= 0
    }
    let filters = Array(waiting.prefix(max(1, fitting.count)))
    waiting = waiting.dropFirst(filters.count)
    return filters
  }

  mutating func noteSent(_ filters: [String], id: Int32, at now: Seconds) {
    unanswered.append(Packet(id: id, number: sentCount, filters: filters, sent: now))
    sentCount += 1
    owed += filters.count + 1
  }

  /// Gives up on the answers to old packets, and queues their filters again.
  mutating func retry(sentBefore cutoff: Seconds) {
    renew(unanswered.prefix { $0.sent < cutoff }.flatMap { noteAnswer(id: $0.id) ?? [] })
  }

  /// Returns the filters of the packet that a SUBACK answers.
  mutating func noteAnswer(id: Int32) -> [String]? {
    guard let index = unanswered.firstIndex(where: { $0.id == id }) else { return nil }
    let filters = unanswered.remove(at: index).filters
    owed -= filters.count + 1
    return filters
  }
}
