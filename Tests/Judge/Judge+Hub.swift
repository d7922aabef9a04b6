/// What passed between a hub and the watchers.
package struct HubRecord {
  /// A command that reached the broker.
  package typealias Order = (door: Int, verb: Command.Verb, time: Time)

  package var allowed: Set<Command.Verb> = []
  package var orders: [Order] = []
  /// The commands that a watcher began for the hub.
  package var commands: [Int] = []
  /// Whether a watcher said `closed`, at each change of its word.
  package var words: [(process: Int, door: Int, isClosed: Bool, time: Time)] = []
  /// When the hub was seen to show a door as closed.
  package var closed: [(door: Int, time: Time)] = []
  /// When a watcher's `online` reached the broker, and when the broker forgot all wills.
  package var onlines: [Time] = []
  package var restarts: [Time] = []
}

/// Whether the hub was obeyed only as it should be, and shown only what a watcher says.
extension Judge {
  /// The longest that a command may wait, and that its start may take.
  private static let longestWait: Time = 2.1
  /// How long a word, or a will and its repair, may take to reach the broker.
  private static let mirrorTime: Time = 1.5

  mutating func judgeHub() {
    var orders = record.hub.orders
    for command in record.hub.commands.map({ record.commands[$0] }) {
      let text =
        "\(record.doors[command.door].name): #\(command.process) obeyed the hub's \(command.verb)"
      let match = orders.firstIndex {
        $0.door == command.door && $0.verb == command.verb
          && ($0.time...$0.time + Self.longestWait).contains(command.start)
      }
      if !record.hub.allowed.contains(command.verb) {
        verdict.find(.hubCommand, at: command.start, "\(text), which is not allowed")
      } else if let match {
        orders.remove(at: match)
      } else {
        verdict.find(.hubCommand, at: command.start, "\(text) late, twice or from the store")
      }
    }
    for (door, time) in record.hub.closed where !mayShowClosed(door, at: time) {
      let text = "\(record.doors[door].name): the hub shows closed, and no watcher says so"
      verdict.find(.hubMirror, at: time, text)
    }
  }

  private func mayShowClosed(_ door: Int, at time: Time) -> Bool {
    let (hub, since) = (record.hub, time - Self.mirrorTime)
    // A broker that crashes sends no will, and may bring back an old `online`.
    let online = hub.onlines.last { $0 <= time } ?? -.infinity
    if hub.restarts.contains(where: { $0 >= online && $0 <= time }) { return true }
    return watchers[door].contains { number in
      let process = record.processes[number]
      // The broker has yet to learn that this one is held up, or what it has sent.
      if process.troubles.contains(where: {
        $0.kind != .disconnected && $0.start <= time && $0.end >= since
          && ($0.kind == .frozen || process.end >= since)
      }) {
        return true
      }
      let words = hub.words.filter { $0.process == number && $0.door == door && $0.time <= time }
      return process.end >= since
        && words[(words.lastIndex { $0.time < since } ?? 0)...].contains { $0.isClosed }
    }
  }
}
