import JSON
import TextKit

/// One value on one topic, laid beside what the door did.
struct Trace {
  /// One run of the door, from end to end, and the rest after it.
  struct Move {
    let isOpening: Bool
    /// An index of `Recording.periods`.
    let period: Int
    /// When the user said that the door had arrived.
    let end: Seconds
    /// Never empty. The last is the value at rest.
    var changes: [Recording.Sample]

    var departure: Seconds { changes[0].time }
    var arrival: Seconds { changes[changes.count - 1].time }
  }

  let topic: String
  let path: [JSONStep]
  let isRetained: Bool
  /// The value at the end of each rest, where one is known.
  private(set) var closed: [String] = []
  private(set) var open: [String] = []
  /// The values that it took while the door stood closed at the start.
  let idle: [String]
  private(set) var moves: [Move] = []

  /// Nil unless the value changed with every move.
  init?(topic: String, path: [JSONStep], in recording: Recording) {
    guard let channel = recording.channels[topic], let samples = channel.values[path],
      path.allSatisfy({ step in !step.text.contains { "\"'\\".contains($0) } })
    else { return nil }
    (self.topic, self.path, isRetained) = (topic, path, channel.isRetained)
    idle = samples.filter { $0.period == 1 }.map(\.text)
    for (index, period) in recording.periods.enumerated() {
      let value = samples.last { $0.period <= index }?.text
      switch period.phase {
      case .unknown: break
      case .closed: closed += [value].compactMap { $0 }
      case .open: open += [value].compactMap { $0 }
      case .opening, .closing:
        let changes = samples.filter { $0.period == index || $0.period == index + 1 }
        guard !changes.isEmpty, index + 1 < recording.periods.count else { return nil }
        moves.append(
          Move(
            isOpening: period.phase == .opening, period: index,
            end: recording.periods[index + 1].start, changes: changes))
      }
    }
    guard !open.isEmpty, moves.count >= 2 else { return nil }
    // A first report may only have repeated that the door was closed.
    dropChanges { [closed] in $0.isOpening && $1.text == closed.last }
  }

  /// Drops the first changes of each move, for as long as they are `isNoise`.
  mutating func dropChanges(while isNoise: (Move, Recording.Sample) -> Bool) {
    for (index, move) in moves.enumerated() {
      let noise = move.changes.dropLast().prefix { isNoise(move, $0) }
      moves[index].changes.removeFirst(noise.count)
    }
  }

  /// Whether it was seen to come back to where it was. A counter or a clock never does.
  var hasReturned: Bool { closed.count > 1 }

  /// The words of its topic and path, in lower case.
  var names: [String] { ([topic] + path.map(\.text)).flatMap(\.words) }

  var jsonPath: JSONValue? {
    let steps = path.map { step -> String in
      guard case .key(let key) = step else { return "[\(step.text)]" }
      return key.isEmpty || key.contains(where: ".[]$".contains) ? "[\"\(key)\"]" : ".\(key)"
    }.joined()
    return path.isEmpty ? nil : .string(steps.after(prefix: ".") ?? steps)
  }

  /// The same, as a template spells it.
  var expression: String {
    guard !path.isEmpty else { return "value" }
    return path.reduce("value_json") { text, step in
      if case .key(let key) = step { "\(text)['\(key)']" } else { "\(text)[\(step.text)]" }
    }
  }

  /// Where it is, for people.
  var label: String {
    (jsonPath?.string.map { "\($0.escaped) in " } ?? "") + topic.clipped(to: 200).escaped
  }
}
