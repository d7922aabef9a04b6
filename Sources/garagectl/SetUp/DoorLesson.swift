import CommandKit
import GarageConfig
import GarageCore
import GarageDevices
import GarageSetup
import GarageViews
import JSON
import Platform
import SystemKit
import TextKit

/// `add door --learn`: has the user move the door, and makes its entry from what the broker carried.
final class DoorLesson {
  static let learn = Option(
    "learn", help: "Find its topics by listening while you move it; nothing is published")
  static let filter = Option(
    "filter", value: "FILTER", help: "With --learn, listen only here, such as 'garage/#' (#)")

  /// How long the door rests at each end, at first, and then to wait for a slow sensor.
  private static let rests: [Seconds] = [3, 20, 35]

  private let context: CommandContext
  /// The name, and whatever else the command line gave.
  private let given: JSONValue
  private var recording = Recording(at: Clock.uptime)

  init(for given: JSONValue, _ context: CommandContext) {
    self.given = given
    self.context = context
  }

  /// The entry that the user has agreed to save.
  func entry() throws(Failure) -> JSONValue {
    let workspace = try context.workspace()
    let known = Set(workspace.config.devices.flatMap(\.sources).map(\.topic.name))
    let tap = try BrokerTap(
      [context.invocation.value(of: Self.filter) ?? "#"], in: context.session(workspace),
      timeout: try context.timeout(for: [])
    ) { [unowned self] message, size in
      if size > message.payload.count { return recording.miss(topic: message.topic.name) }
      recording.hear(
        topic: message.topic.name, payload: message.payload, isRetained: message.isRetained,
        at: Clock.uptime)
    }
    try checkGiven()
    guard Prompt.isPossible else {
      throw Failure(.usage, "--learn asks you to move the door, so it needs a terminal")
    }
    say("garagectl only listens. Move the door with your own remote, button or app.")
    say("To learn its command too, use an app that sends it through this broker, both ways.")
    _ = try ask("Press Enter when the door is fully closed", on: tap)
    recording.begin(.closed, at: Clock.uptime)
    for (round, time) in Self.rests.enumerated() {
      if round > 0 {
        guard try confirm("Try again, with pauses for a slow sensor?", default: true, on: tap)
        else { break }
      }
      try rest(time, on: tap)
      // Reports that came too late for the last round would contradict this one.
      if round > 0 { recording.startOver(at: Clock.uptime) }
      if let chosen = try observe(resting: time, beside: known, on: tap) {
        return try finish(chosen, on: tap)
      }
    }
    throw nothingFound
  }

  private var nothingFound: Failure {
    let cut = recording.cutTopics.sorted().map(\.escaped).listedBriefly()
    let advice =
      !cut.isEmpty
      ? "The messages on \(cut) were too large to search whole; if the door's state is there, give"
        + " --state-topic and --json-path in place of --learn"
      : recording.isIncomplete
        ? "There was more than could be kept; listen to less with --filter"
        : "`garagectl topics` shows what does come; check that the controller uses this broker,"
          + " and the broker's ACLs"
    return Failure(.noState, "not saved: nothing on the broker followed the door. \(advice)")
  }

  /// Finds a mistake in the command line before the door has been moved for nothing.
  private func checkGiven() throws(Failure) {
    let learnt = [
      "preset", "state_topic", "json_path", "value_template", "position_topic", "closed_sensor",
      "open_sensor", "contact", "sensor", "top_sensor",
    ]
    if let key = learnt.first(where: { given[$0] != nil }) {
      throw Failure(.usage, "--learn finds out how to read the door, so leave \(key) out")
    }
    var trial = given
    trial["state_topic"] = "garagectl/learning"
    try check(trial)
  }

  /// Has the door moved until the user picks a way to read it. Nil if none fits.
  private func observe(resting time: Seconds, beside known: Set<String>, on tap: BrokerTap)
    throws(Failure) -> Proposal?
  {
    let moves: [(phase: Recording.Phase, end: Recording.Phase, request: String)] = [
      (.opening, .open, "Open it now. Press Enter as soon as it is fully open"),
      (.closing, .closed, "Close it now. Press Enter as soon as it is fully closed"),
    ]
    while true {
      for move in moves {
        recording.begin(move.phase, at: Clock.uptime)
        _ = try ask(move.request, on: tap)
        recording.begin(move.end, at: Clock.uptime)
        try rest(time, on: tap)
      }
      let proposals = recording.proposals(name: given["name"]?.string ?? "", known: known)
      if recording.isIncomplete { say("There was more than could be kept; --filter narrows it.") }
      guard !proposals.isEmpty else {
        say("Nothing followed the door.")
        return nil
      }
      say("\nThis followed the door\(proposals.count > 1 ? ", the likeliest first" : ""):")
      for (index, proposal) in proposals.enumerated() { say("  \(index + 1)  \(proposal.summary)") }
      say("  a  move it again, to rule out chance\n  n  none of these")
      let choices = ["", "a", "n"] + (1...proposals.count).map(String.init)
      var answer: String
      repeat {
        answer = try ask("Which is its state? [1]", on: tap).lowercased()
      } while !choices.contains(answer)
      if answer != "a" { return answer == "n" ? nil : proposals[(Int(answer) ?? 1) - 1] }
    }
  }

  /// What the command line gave wins.
  private func entry(_ proposal: Proposal, _ command: CommandProposal?) -> JSONValue {
    var entry = given
    for member in proposal.keys(with: command).members ?? [] where entry[member.key] == nil {
      entry[member.key] = member.value
    }
    return entry
  }

  private func check(_ entry: JSONValue) throws(Failure) {
    _ = try context.file.preview { try $0.append(entry, to: ["doors"]) }
  }

  private func finish(_ proposal: Proposal, on tap: BrokerTap) throws(Failure) -> JSONValue {
    var command: CommandProposal?
    let hasCommand = ["command_topic", "open_command_topic", "relay", "button"].contains {
      given[$0] != nil
    }
    for candidate in hasCommand ? [] : recording.commands(for: proposal) where command == nil {
      say("\n\(candidate.summary).")
      do {
        try check(entry(proposal, candidate))
      } catch {
        say("That cannot be its command (\(error.message)).")
        continue
      }
      let question = "Is that this door's command? `open` and `close` would send it."
      if try confirm(question, default: false, on: tap) { command = candidate }
    }
    var entry = entry(proposal, command)
    if entry[AssumedClosed.key] == nil, AssumedClosed.isOpenQuestion(for: entry) {
      let question = AssumedClosed.question(about: given["name"]?.string ?? "it")
      entry[AssumedClosed.key] = .bool(try confirm(question, default: false, on: tap))
    }
    let rows = (entry.members ?? []).map {
      ["  " + $0.key, ($0.value.scalarText ?? $0.value.compact).escaped]
    }
    say("\n" + (Table.lines(rows) + proposal.notes).joined(separator: "\n"))
    if entry["travel_time"] == nil { say("Its travel time did not show, so it gets the default.") }
    if command == nil, !hasCommand {
      say("With no command, it is only watched. `garagectl edit` can add a --command-topic.")
    }
    guard try confirm("Save it?", default: true, on: tap) else { throw Failure(.no, "not saved") }
    return entry
  }

  private func say(_ text: String) { Console.errors.line(text) }

  /// A second Enter must not pass for the end of the next move, so what is typed now is dropped.
  private func rest(_ time: Seconds, on tap: BrokerTap) throws(Failure) {
    say("Leave it there for \(time.durationText)…")
    let end = Clock.uptime + time
    while try line(on: tap, until: end) != nil {}
  }

  private func confirm(_ question: String, default fallback: Bool, on tap: BrokerTap)
    throws(Failure) -> Bool
  {
    try Prompt.confirm(question, default: fallback) { text throws(Failure) in try ask(text, on: tap)
    }
  }

  /// `Prompt` would block, and the messages that came meanwhile would lose their times.
  private func ask(_ question: String, on tap: BrokerTap) throws(Failure) -> String {
    Console.errors.write("\(question): ".utf8)
    return try line(on: tap, until: nil) ?? ""
  }

  /// Listens until a line is typed. Nil at `end`.
  private func line(on tap: BrokerTap, until end: Seconds?) throws(Failure) -> String? {
    var isTyped = false
    let typing = context.loop.watch(Console.input.rawValue) { _ in isTyped = true }
    defer { typing.cancel() }
    try tap.listen(by: end) { isTyped }
    guard isTyped else { return nil }
    guard let line = Prompt.readLine() else { throw Failure(.usage, "not saved: the input ended") }
    return line.trimmed()
  }
}
