import GarageCore
import TextKit

/// Decides which of a hub's messages are commands to carry out.
package struct Admission: Sendable {
  package enum Order: Hashable, Sendable {
    case move(DoorVerb)
    case hold(Bool)

    package var verb: Hub.Verb? {
      if case .move(let verb) = self { Hub.Verb(rawValue: verb.rawValue) } else { .hold }
    }
  }

  package enum Verdict: Equatable, Sendable {
    case obey(Order)
    case refuse(Hub.Verb?, CommandResult)
  }

  private struct Key: Hashable {
    let door: String
    let order: Order?
  }

  /// Only what gets past the first limit counts for the second, so that a burst is soon forgiven.
  private struct Flood {
    var burst = FloodLimit(4, within: 2)
    var stream = FloodLimit(20, within: 60)
    var told = -Seconds.infinity
  }

  /// The longest that a command may have waited.
  package static let longestWait: Seconds = 2
  private static let moves: [String: Order] = [
    "OPEN": .move(.open), "CLOSE": .move(.close), "STOP": .move(.stop),
  ]
  private static let holds: [String: Order] = ["ON": .hold(true), "OFF": .hold(false)]

  /// Each word has its own limit, so that no flood of another can shut out a `STOP`.
  private var floods: [Key: Flood] = [:]

  package init() {}

  /// `age` is the longest that the message can have been on its way from the broker. Nil for one
  /// that gets no answer.
  package mutating func judge(_ message: Message, age: Seconds, for hub: Hub, at now: Seconds)
    -> (door: String, verdict: Verdict)?
  {
    // An empty message only removes a retained one.
    guard let door = hub.inboxes[message.topic.name], !message.payload.isEmpty else { return nil }
    let words = message.topic.name == hub.topic(.set, of: door) ? Self.moves : Self.holds
    let order = words[String(decoding: message.payload.prefix(8), as: UTF8.self)]
    func refuse(_ reason: String, _ code: ExitCode = .refused) -> (String, Verdict) {
      (door, .refuse(order?.verb, CommandResult(code, "\(door): \(reason); nothing was sent")))
    }
    let key = Key(door: door, order: order)
    var flood = floods[key] ?? Flood()
    defer { floods[key] = flood }
    guard flood.burst.admits(at: now), flood.stream.admits(at: now) else {
      guard now - flood.told >= flood.burst.window else { return nil }
      flood.told = now
      return refuse("the hub sends too many commands, which are dropped until it pauses")
    }
    guard let order, let verb = order.verb else {
      return refuse("the hub's command is none of \(words.keys.sorted().listed())", .usage)
    }
    if hub.guarded.contains(verb) {
      return refuse("the hub may not \(verb.rawValue) it, as that needs the user check")
    }
    guard hub.allowed.contains(verb) else {
      return refuse("the hub may not \(verb.rawValue) it; see `garagectl publish --help`")
    }
    if message.isRetained { return refuse("the hub's command was retained; send it without that") }
    guard age <= Self.longestWait else {
      return refuse(
        "the hub's command may have waited over \(Self.longestWait.durationText); send it again")
    }
    return (door, .obey(order))
  }
}
