import JSON
import TextKit

/// One way to read a door that fits all the moves of a recording.
package struct Proposal: Sendable {
  /// One line for people, with outside text escaped.
  package let summary: String
  /// The config keys that read the door.
  package internal(set) var keys: JSONValue
  /// What the user should know before relying on it.
  package internal(set) var notes: [String] = []
  /// The first is the one that the state comes from.
  var traces: [Trace]
  /// How much it looks like a door. It only orders proposals.
  var score: Int
  /// The longest move, where it can be measured.
  var travel: Seconds?
  /// For a lone switch: whether it is the door's opening that it sees only on arrival.
  var seesOpeningLate: Bool?

  /// When each move first showed.
  var departures: [Seconds] {
    traces[0].moves.indices.map { move in traces.map { $0.moves[move].departure }.min() ?? 0 }
  }

  /// The keys, with a travel time that leaves room for a cold motor.
  package func keys(with command: CommandProposal?) -> JSONValue {
    var keys = keys.adding(command?.keys ?? [:])
    // A command alone tells nothing of the travel if the device answers it at once.
    let times = [travel, command?.duration].compactMap { $0 }.filter { $0 >= 2 }
    keys["travel_time"] = times.max().map { JSONValue(($0 * 1.25 + 2).rounded(.up)) }
    return keys
  }
}

extension Recording {
  /// The ways to read the door, the likeliest first. `known` has the topics of devices that are set
  /// up already, which are less likely to be this one.
  package func proposals(name: String, known: Set<String> = []) -> [Proposal] {
    let traces = channels.sorted { $0.key < $1.key }.filter { !$0.key.isCommandTopic }
      .flatMap { topic, channel in
        channel.values.keys.compactMap { Trace(topic: topic, path: $0, in: self) }
          .sorted { $0.expression < $1.expression }
      }
    var singles = traces.flatMap { $0.wordProposals ?? $0.numberProposals }
    for index in singles.indices {
      let trace = singles[index].traces[0]
      singles[index].score += trace.score(name: name) - (known.contains(trace.topic) ? 2 : 0)
    }
    let best = Self.ranked(singles.filter { $0.score > 0 }).prefix(20)
    // In a busy home many pairs fit by chance, so each switch gets only its best.
    let pairs = best.compactMap { bottom in best.lazy.compactMap(bottom.paired(withTop:)).first }
    return Self.ranked(pairs + best).prefix(5).map { completed($0, from: best) }
  }

  /// Of two that are alike, the later is the door: the earlier may be the command that moved it.
  private static func ranked(_ proposals: [Proposal]) -> [Proposal] {
    proposals.sorted { ($0.score, $0.departures[0]) > ($1.score, $1.departures[0]) }
  }

  /// Adds what else the same device says.
  private func completed(_ proposal: Proposal, from others: ArraySlice<Proposal>) -> Proposal {
    var proposal = proposal
    let topic = proposal.traces[0].topic
    if proposal.keys["state_topic"] != nil,
      let position = others.first(where: {
        $0.keys["position_topic"] != nil && $0.traces[0].topic.hasPrefix(Self.device(of: topic))
      })
    {
      proposal.keys = proposal.keys.adding(position.keys)
    }
    proposal.keys = proposal.keys.adding(availability(beside: topic))
    if !proposal.traces.allSatisfy(\.isRetained) {
      proposal.notes.append(
        "It had no retained state. Unless it retains its reports, `status` must wait for one, or"
          + " ask a running `watch`.")
    }
    return proposal
  }

  /// The start of the topics of the device that has this one, as far as that can be told.
  private static func device(of topic: String) -> String {
    topic.levels.count > 2
      ? topic.levels.dropLast().joined(separator: "/") + "/"
      : topic.levels.count == 2 && topic.isReportTopic ? "\(topic.levels[0])/" : topic
  }

  /// The nearest retained `online` that lies above or beside the state.
  private func availability(beside topic: String) -> JSONValue {
    let online = channels.filter { name, channel in
      let parent = name.levels.dropLast()
      // Home Assistant's own status says nothing of a device under its prefix.
      return channel.isRetained && !parent.isEmpty && parent != ["homeassistant"]
        && topic.levels.starts(with: parent)
        && ["status", "availability", "available", "lwt"].contains(name.levels.last?.lowercased())
        && String(decoding: channel.initial ?? [], as: UTF8.self).lowercased() == "online"
    }
    let nearest = online.keys.max { ($0.levels.count, $0) < ($1.levels.count, $1) }
    return nearest.map { ["availability_topic": .string($0)] } ?? [:]
  }
}

extension Trace {
  fileprivate func score(name: String) -> Int {
    // `garage/light` is a light, so the last names count most.
    let own = (path.isEmpty ? topic.levels.suffix(2).map(String.init) : path.map(\.text))
      .flatMap(\.words).last { Names.bystander.contains($0) || Names.door.contains($0) }
    let signs: [(holds: Bool, weight: Int)] = [
      (hasReturned, 2), (isRetained, 1), (names.contains(where: Names.door.contains), 2),
      (names.contains(where: name.words.contains), 1),
      (own.map(Names.bystander.contains) == true, -5),
    ]
    return signs.filter(\.holds).map(\.weight).reduce(0, +)
  }
}
