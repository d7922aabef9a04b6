import JSON
import TextKit

/// Messages that came just before each move of a door, and so may have caused it.
package struct CommandProposal: Sendable {
  /// What was seen, for people, with outside text escaped.
  package let summary: String
  package let keys: JSONValue
  /// The longest time from the message to the door's last report.
  let duration: Seconds
}

extension Recording {
  /// Some controllers sound a 5 s warning first.
  private static let longestDelay: Seconds = 8

  private struct Cause {
    let topic: String
    let payload: String
    let duration: Seconds
  }

  /// What may command the door that `proposal` reads, the likeliest first.
  package func commands(for proposal: Proposal) -> [CommandProposal] {
    let home = proposal.traces[0].topic
    let topics = channels.filter { topic, channel in
      // Whatever speaks while the door rests does so for other reasons.
      !channel.messages.isEmpty
        && channel.messages.allSatisfy { [.opening, .closing].contains(periods[$0.period].phase) }
        && !proposal.traces.contains { $0.topic == topic }
        && (topic.isCommandTopic
          || (!topic.isReportTopic && !channel.isRetained && topic.sharedLevels(with: home) > 0))
    }
    func rank(_ topic: String) -> (Int, String) {
      let isBystander = topic.words.contains { Names.bystander.contains($0) }
      return (
        -2 * topic.sharedLevels(with: home) - (topic.isCommandTopic ? 3 : 0)
          + (isBystander ? 1 : 0),
        topic
      )
    }
    let ranked = topics.keys.sorted { rank($0) < rank($1) }
    let opens = ranked.compactMap { cause(on: $0, opening: true, proposal) }.prefix(20)
    let closes = ranked.compactMap { cause(on: $0, opening: false, proposal) }.prefix(20)
    let shared = opens.compactMap { open in
      closes.first { $0.topic == open.topic }.map { Self.command(open, $0) }
    }
    // A topic for each command: they lie side by side, and each is silent during the other move.
    let separate = opens.compactMap { open in
      closes.first { close in
        close.topic.levels.dropLast() == open.topic.levels.dropLast()
          && open.topic.levels.count > 1 && isSilent(open.topic, in: .closing)
          && isSilent(close.topic, in: .opening)
      }.map { Self.command(open, $0) }
    }
    return Array((shared + separate).prefix(3))
  }

  private func isSilent(_ topic: String, in phase: Phase) -> Bool {
    channels[topic]?.messages.allSatisfy { periods[$0.period].phase != phase } ?? true
  }

  /// The one message that came before every move in this direction. Two are no command that can be
  /// saved: an `ON` without its `OFF` would hold the button down.
  private func cause(on topic: String, opening: Bool, _ proposal: Proposal) -> Cause? {
    var found: [(payload: String, duration: Seconds)] = []
    for (index, move) in proposal.traces[0].moves.enumerated() where move.isOpening == opening {
      let departure = proposal.departures[index]
      // A lone switch, or a device that only tells of the ends, sees a move when it is over.
      let isSeenLate = proposal.seesOpeningLate == opening || departure > move.end - 3
      let window = Self.longestDelay + (isSeenLate ? proposal.travel ?? 25 : 0)
      let messages = channels[topic]?.messages.filter { $0.period == move.period } ?? []
      guard messages.count == 1, (0...window) ~= departure - messages[0].time else { return nil }
      // A noisy sensor never has a last report.
      let arrival = proposal.traces.map { min($0.moves[index].arrival, move.end) }.max() ?? 0
      found.append((messages[0].text, max(arrival, departure) - messages[0].time))
    }
    guard let payload = found.first?.payload, found.allSatisfy({ $0.payload == payload }),
      payload.utf8.count <= Self.longestCommand, !payload.unicodeScalars.contains("\u{FFFD}")
    else { return nil }
    return Cause(topic: topic, payload: payload, duration: found.map(\.duration).max() ?? 0)
  }

  private static func command(_ open: Cause, _ close: Cause) -> CommandProposal {
    func said(_ cause: Cause) -> String {
      "\"\(cause.payload.escaped)\" on \(cause.topic.clipped(to: 200).escaped)"
    }
    let isShared = open.topic == close.topic
    let topics: JSONValue =
      isShared
      ? ["command_topic": .string(open.topic)]
      : ["open_command_topic": .string(open.topic), "close_command_topic": .string(close.topic)]
    let duration = max(open.duration, close.duration)
    guard !isShared || open.payload != close.payload else {
      return CommandProposal(
        summary: "\(said(open)) came just before each move",
        keys: topics.adding(["payload_toggle": .string(open.payload)]), duration: duration)
    }
    return CommandProposal(
      summary: "\(said(open)) came just before it opened, and \(said(close)) before it closed",
      keys: topics.adding([
        "payload_open": .string(open.payload), "payload_close": .string(close.payload),
      ]), duration: duration)
  }
}
