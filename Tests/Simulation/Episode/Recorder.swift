import SimulatedWorld
import SimulationJudge

/// Writes down what happens, for the judge and, if asked, as a story.
final class Recorder {
  struct Store {
    var payloads: [String: String] = [:]
    var words: [String: Range<Int>] = [:]
  }

  private struct Key: Hashable {
    let topic: String
    let payload: String
  }

  let world: World
  var record = Record()
  /// Nil unless the episode is traced.
  private(set) var story: [String]?
  /// The press of garagectl's that the broker is passing on just now.
  var arrivingPress: Int?
  /// The words of the message that the broker is passing on just now.
  private var passing: (key: Key, words: Range<Int>)?
  /// The words of what the broker retains, by topic.
  private var stored: [String: Range<Int>] = [:]

  init(in world: World, isTraced: Bool) {
    self.world = world
    story = isTraced ? [] : nil
  }

  func tell(_ line: @autoclosure () -> String) {
    guard story != nil else { return }
    story?.append("\(world.now.clock) \(line())")
  }

  func publish(_ report: Report, about door: Int) {
    guard world.broker.isRunning else { return }
    tell("  \(report.topic) \(report.payload)\(report.isRetained ? " (retained)" : "")")
    let (key, start) = (Key(topic: report.topic, payload: report.payload), record.words.count)
    let repeatsStore = report.isRetained && world.broker.retained[report.topic] == report.payload
    let changesStore = report.isRetained && !repeatsStore
    for meaning in report.meanings {
      var word = Word(door: door, meaning, at: world.now, isRetained: changesStore)
      word.repeatsStore = repeatsStore
      record.words.append(word)
    }
    let words = start..<record.words.count
    if changesStore { unstore(stored.updateValue(words, forKey: report.topic) ?? 0..<0) }
    passing = (key, words)
    world.broker.publish(report.topic, report.payload, retain: report.isRetained)
    passing = nil
  }

  /// Somebody else's message, which is a press if `door` is given.
  func publish(_ packet: Packet, pressing door: Int?) {
    arrivingPress = nil
    let report =
      door == nil
      ? Report(packet.topic, packet.payload) : Report(packet.topic, packet.payload, .press)
    publish(report, about: door ?? 0)
  }

  /// What the broker would write to its disk now.
  var store: Store { Store(payloads: world.broker.retained, words: stored) }

  func loseStore(for old: Store) {
    let current = world.broker.retained
    for topic in Set(current.keys).union(old.payloads.keys).sorted()
    where current[topic] != old.payloads[topic] {
      let start = record.words.count
      for original in Array(record.words[old.words[topic] ?? 0..<0]) {
        var word = Word(door: original.door, original.meaning, at: world.now, isRetained: true)
        word.isRevived = true
        record.words.append(word)
      }
      unstore(stored.updateValue(start..<record.words.count, forKey: topic) ?? 0..<0)
    }
    world.broker.retained = old.payloads
  }

  /// The words of a message that the broker is sending to a client.
  func words(_ topic: String, _ payload: String, isRetained: Bool) -> Range<Int> {
    let key = Key(topic: topic, payload: payload)
    return (isRetained ? stored[topic] : passing?.key == key ? passing?.words : nil) ?? 0..<0
  }

  private func unstore(_ words: Range<Int>) {
    for index in words { record.words[index].storedUntil = world.now }
  }
}
