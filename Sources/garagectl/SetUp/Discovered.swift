import GarageConfig
import GarageCore
import GarageDevices
import GarageLinks
import GarageRuntime
import GarageSetup
import GarageViews
import JSON
import Platform
import TextKit

/// The outcome of one look for devices, for `discover` and `init` to show and to save.
struct Discovered {
  /// A large home has hundreds of entities of no use here. `--verbose` lists them all.
  private static let mostSkipsShown = 20

  private let context: CommandContext
  private let workspace: Workspace
  private let survey: Survey
  private let statuses: [String: DeviceStatus]
  private let isComplete: Bool
  private var added: [Finding] = []
  /// The flags that make `discover` look in the same place again.
  private var place = ""

  init(_ context: CommandContext, for blank: Discovery = Discovery(), listening: Seconds = 0)
    throws(Failure)
  {
    self.context = context
    workspace = try context.workspace()
    let written = try context.file.document().root
    let deadline = Clock.uptime + listening + (try context.timeout(for: []))
    let results = try Explorer(in: context.session(workspace), deadline: deadline)
      .explore(for: blank, listening: listening, beside: written)
    (survey, statuses, isComplete) = (results.survey, results.statuses, results.isComplete)
    guard !isComplete else { return }
    workspace.diagnostics.warn(
      "the broker may have dropped some announcements, as Mosquitto does when its queue is full."
        + " Set `max_queued_messages 0` in its config, or run this on its machine; on a slow link,"
        + " also give a longer --timeout")
  }

  /// It needs no config. Without a key, it takes the one that the config has for this address.
  init(_ context: CommandContext, on given: ESPHomeDevice, for blank: Discovery = Discovery())
    throws(Failure)
  {
    self.context = context
    workspace = context.file.isBlank ? context.workspace(for: Config()) : try context.workspace()
    var device = given
    let known = workspace.config.devices.flatMap(\.links).compactMap {
      $0.endpoint as? ESPHomeDevice
    }
    device.key = given.key ?? known.first { $0.address == given.address }?.key
    let deadline = Clock.uptime + (try context.timeout(for: []))
    let countdown = Countdown(for: context) { ("asking \(given)", deadline) }
    defer { countdown.finish() }
    let results = try Explorer(in: context.session(workspace), deadline: deadline)
      .explore(device, for: blank, beside: context.file.documentOrBlank().root)
    (survey, statuses, isComplete) = (results.survey, results.statuses, true)
    place = " --esphome \(given.address)"
  }

  /// What `--add` saves when no name is given.
  var offered: [Finding] { survey.findings.filter { !$0.isConfigured && $0.caution == nil } }

  /// The new doors that cannot measure `closed`.
  var assuming: [Finding] {
    survey.findings.filter { !$0.isConfigured && AssumedClosed.isOpenQuestion(for: $0.keys) }
  }

  /// Saves the devices of these names, or all that are offered.
  mutating func add(_ names: [String]) throws(Failure) {
    var chosen = names.isEmpty ? offered : try named(names).filter { !$0.isConfigured }
    guard !chosen.isEmpty else { return }
    for (index, door) in chosen.enumerated()
    where assuming.contains(door) && Prompt.isPossible && !context.has(.json) {
      let question = AssumedClosed.question(about: door.name)
      chosen[index].keys[AssumedClosed.key] = .bool(Prompt.confirm(question, default: false))
    }
    var fresh = chosen
    try context.edit { document in
      // Another run may have saved some of them since we looked.
      let configured = ConfiguredDevices(config: document.root)
      fresh = chosen.filter { !configured.has($0) }
      for list in ConfigList.allCases {
        try document.add(fresh.filter { $0.list == list }.map(\.entry), to: list.rawValue)
      }
    }
    added += fresh
    for finding in fresh {
      if let caution = finding.caution { workspace.diagnostics.warn("\(finding.name): \(caution)") }
    }
  }

  var json: JSONValue {
    let saved = Set(added.map(\.name))
    let devices = survey.findings.map { finding -> JSONValue in
      [
        "name": .string(finding.name), "kind": .string(finding.list.singular),
        "title": .string(finding.title), "state": JSONValue(status(of: finding)?.state.text),
        "configured": .bool(finding.isConfigured || saved.contains(finding.name)),
        "added": .bool(saved.contains(finding.name)), "warning": JSONValue(finding.caution),
        "topic": .string(finding.topic), "config": Self.withoutKey(finding.entry),
        "assumption": JSONValue(finding.assumption),
        "assumed": .bool(status(of: finding)?.isAssumed == true),
      ]
    }
    let skipped = survey.skipped.map { skip -> JSONValue in
      ["topic": .string(skip.topic), "reason": .string(skip.reason)]
    }
    return [
      "devices": .array(devices), "skipped": .array(skipped), "complete": .bool(isComplete),
      "suggestions": .array(doorSuggestions.map(JSONValue.string)),
    ]
  }

  func showTable() {
    guard !survey.findings.isEmpty else { return }
    let rows = survey.findings.map { finding in
      let note =
        finding.isConfigured ? "in the config" : finding.caution.map { _ in "only by name" }
      return [
        finding.name, finding.list.singular, status(of: finding)?.stateText ?? "-", note ?? "",
      ]
    }
    let stream = context.has(.json) ? Console.errors : Console.output
    stream.line(Table.text([["NAME", "KIND", "STATE", "NOTE"]] + rows))
  }

  /// What was saved, what was left and why, and what to do next.
  func showSummary(suggestsAdding: Bool) {
    if !added.isEmpty {
      Console.output.line(
        added.map { "added \($0.list.singular) \($0.name)" }.joined(separator: "\n"))
    }
    var notes = (suggestsAdding ? survey.findings.filter { !$0.isConfigured } : added).compactMap {
      finding in finding.assumption.map { "\(finding.name) is assumed to be \($0)." }
    }
    notes += (context.operands.isEmpty ? assuming : added)
      .map { found in added.first { $0.name == found.name } ?? found }
      .filter { AssumedClosed.isOpenQuestion(for: $0.keys) }.map {
        AssumedClosed.note(about: $0.name)
      }
    if context.operands.isEmpty {
      let limit = context.has(.verbose) ? .max : Self.mostSkipsShown
      // Most Zigbee devices have some that are disabled, which would crowd out the real faults.
      let faults = survey.skipped.filter { $0.reason != Skipped.disabled }
      notes += faults.prefix(limit).map { "Skipped \($0.topic.escaped): \($0.reason.escaped)" }
      if faults.count > limit {
        notes.append("Skipped \(faults.count - limit) more; --verbose lists them.")
      }
      if case let disabled = survey.skipped.count - faults.count, disabled > 0 {
        notes.append("Skipped \(disabled) disabled by default; add --disabled to take them.")
      }
      for finding in survey.findings where !finding.isConfigured {
        if let caution = finding.caution, !added.contains(where: { $0.name == finding.name }) {
          notes.append("\(finding.name) is added only by name: \(caution).")
        }
      }
    }
    notes += doorSuggestions.prefix(Self.mostSkipsShown).map { "For a door, run `\($0)`." }
    if survey.findings.isEmpty, !place.isEmpty {
      notes.append("This device has nothing that garagectl can use.")
    } else if survey.findings.isEmpty {
      notes.append("No device announces itself here. `garagectl presets` lists others to add.")
      notes.append(
        "Some announce themselves only as they start: restart them during"
          + " `garagectl discover --listen 1m`.")
    } else if suggestsAdding, !offered.isEmpty {
      notes.append(
        "Run this again with --add to save what is new, or those that you name.")
    } else if !suggestsAdding, added.isEmpty {
      let isHeldBack = survey.findings.contains { !$0.isConfigured && $0.caution != nil }
      notes.append(
        "There is nothing new to add" + (isHeldBack ? ", unless you name it after --add." : "."))
    }
    if !notes.isEmpty { Console.errors.line(notes.joined(separator: "\n")) }
  }

  /// The commands that make doors of the contacts and buttons that were found.
  private var doorSuggestions: [String] {
    let read = Set(workspace.config.doors.flatMap(\.sourcePlaces))
    let used = statuses.values.filter { !read.isDisjoint(with: $0.device.sourcePlaces) }
    let pressing = workspace.config.devices.filter { $0.pressedDoor != nil }
    let saved = Set(added.map(\.name))
    return survey.doorSuggestions(besides: Set(used.map(\.name) + pressing.map(\.name))).map {
      let new = $0.parts.filter { !$0.isConfigured && !saved.contains($0.name) }.map(\.name)
      let saving = "garagectl discover\(place) --add \(new.joined(separator: " ")) && "
      return (new.isEmpty ? "" : saving) + "garagectl add door NAME \($0.flags)"
    }
  }

  private static func withoutKey(_ entry: JSONValue) -> JSONValue {
    var shown = entry
    if entry["esphome"]?["key"] != nil { shown["esphome"]?["key"] = "(hidden)" }
    return shown
  }

  /// Nil for a device that has no state to report.
  private func status(of finding: Finding) -> DeviceStatus? {
    statuses[finding.name].flatMap { $0.device.sources.isEmpty ? nil : $0 }
  }

  private func named(_ names: [String]) throws(Failure) -> [Finding] {
    let wanted = Set(names.map { $0.lowercased() })
    let others = wanted.subtracting(survey.findings.map { $0.name.lowercased() })
    let patterns = others.compactMap(NamePattern.init)
    // What is held back needs its very name.
    let found = survey.findings.filter { finding in
      wanted.contains(finding.name.lowercased())
        || (finding.caution == nil && patterns.contains { $0.matches(finding.name) })
    }
    let unmatched = others.filter { name in
      !survey.findings.contains { NamePattern(name)?.matches($0.name) == true }
    }
    guard let missing = unmatched.min() else { return found }
    let hint = missing.nearest(in: survey.findings.lazy.map(\.name)).map { "did you mean \($0)?" }
    throw Failure(
      .usage, "nothing was found as \(missing.quoted); \(hint ?? "`garagectl discover` lists them")"
    )
  }
}
