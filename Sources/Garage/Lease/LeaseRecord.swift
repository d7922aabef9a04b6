import GarageCore
import JSON
import SystemKit
import TextKit

/// What one machine tells the others of a door command. docs/development/formats.md describes it.
package struct LeaseRecord: Equatable, Sendable {
  /// Tells apart the doors that share a command topic, whatever each machine calls them.
  struct DoorIdentity: Equatable, Sendable {
    /// Digests of where it reports, and of the payloads that move it.
    let sources: Set<String>
    let payloads: Set<String>

    /// Only the doors of a board need telling apart. Any other relay is one door.
    init(of device: Device) {
      let actuator = device.door?.actuator
      let mayBeBoard = actuator?.topic.link == .broker && actuator?.isOfKnownMake == false
      sources = mayBeBoard ? Set(device.sourcePlaces.map(Path.digest)) : []
      payloads = Set(device.movingPayloads.map { Path.digest(of: $0.text) })
    }

    init(sources: Set<String>, payloads: Set<String>) {
      self.sources = sources
      self.payloads = payloads
    }

    /// The rule by which one config tells its doors apart. In doubt they are one door.
    func mayBe(_ other: DoorIdentity) -> Bool {
      sources.isEmpty || other.sources.isEmpty || !sources.isDisjoint(with: other.sources)
        || !payloads.isDisjoint(with: other.payloads)
    }
  }

  /// What the record of a hold adds. A rule's warning has the one that would follow its call-off.
  struct HoldPart: Equatable, Sendable {
    let cause: Hold.Cause
    let isOpened: Bool
    let length: Seconds?
  }

  /// A larger record is damaged, and is not parsed.
  private static let largest = 4096
  private static let longestName = 64

  /// For no door, and as long as a real one, since a broker may limit the size of a packet.
  package static let test: LeaseRecord = LeaseRecord(
    .unseen(id: "", time: Instant(uptime: 0, wall: 0), travelTime: 0),
    of: DoorIdentity(sources: [], payloads: []), by: String(repeating: "test ", count: 13))

  var isSent = false
  /// Says of a failed close that the door has since been seen closed, and of a hold that it is over.
  var isLifted = false
  var hold: HoldPart?
  let machine: String
  let door: DoorIdentity
  let verb: DoorVerb
  private var position: Double?
  private let origin: Press.Origin

  init(_ press: Press, of door: DoorIdentity, by machine: String) {
    self.machine = machine.clipped(to: Self.longestName)
    self.door = door
    verb = press.verb
    position = press.position
    origin = press.origin
  }

  /// Nil for a damaged record.
  init?(payload: [UInt8]) {
    guard payload.count <= Self.largest, let json = try? JSONValue(parsing: payload),
      let isSent = json["sent"]?.bool, let machine = json["machine"]?.string,
      let verb = json["verb"]?.string.flatMap(DoorVerb.init),
      let origin = json["from"]?.string.flatMap(DoorState.init)
    else { return nil }
    func digests(_ key: String) -> Set<String> { Set(json[key]?.array?.compactMap(\.string) ?? []) }
    func number(_ key: String, upTo limit: Double) -> Double? {
      json[key]?.double.flatMap { (0...limit).contains($0) ? $0 : nil }
    }
    self.isSent = isSent
    isLifted = json["lifted"] == true
    // Escaped here, once, since it goes on to the terminal, the log and the history.
    self.machine = String(machine.unicodeScalars.prefix(Self.longestName)).escaped
    self.verb = verb
    self.origin = Press.Origin(
      state: origin, age: number("from_age", upTo: 1e11),
      position: number("from_position", upTo: 100))
    door = DoorIdentity(sources: digests("sources"), payloads: digests("payloads"))
    position = number("position", upTo: 100)
    hold = json["hold"]?.string.flatMap(Hold.Cause.init).map {
      HoldPart(cause: $0, isOpened: json["opened"] == true, length: number("for", upTo: 1e11))
    }
  }

  package var payload: [UInt8] {
    var json: JSONValue = [
      "sent": .bool(isSent), "lifted": .bool(isLifted), "machine": .string(machine),
      "verb": .string(verb.rawValue),
      "position": JSONValue(position), "from": .string(origin.state.rawValue),
      "from_age": JSONValue(origin.age?.rounded()), "from_position": JSONValue(origin.position),
      "sources": .array(door.sources.sorted().map(JSONValue.string)),
      "payloads": .array(door.payloads.sorted().map(JSONValue.string)),
    ]
    if let hold {
      json["hold"] = .string(hold.cause.rawValue)
      json["opened"] = .bool(hold.isOpened)
      json["for"] = JSONValue(hold.length)
    }
    return Array(json.compact.utf8)
  }

  /// The press that it tells of, as one that begins `now` and has the door until `end`.
  func press(on topic: LeaseTopic, until end: Seconds, at now: Instant) -> Press {
    var press = Press.unseen(id: topic.id, time: now, travelTime: end - now.uptime)
    (press.author, press.verb) = (.machine(machine, topic), verb)
    (press.origin, press.position) = (origin, position)
    return press
  }
}
