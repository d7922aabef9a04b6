import JSON
import SimulatedWorld
import SimulationJudge

/// The sums of some episodes, races or homes with rules. Workers hand it on as JSON.
package struct Tally: Equatable, Sendable {
  /// How many findings of each kind are kept as examples.
  private static let examplesKept = 8

  /// By the names of the rows.
  private var counts: [String: Int] = [:]
  private var examples: [String: [String]] = [:]

  package init() {}

  package init(seeds: Range<UInt64>) {
    for seed in seeds {
      do { add(try Episode(seed: seed), seed: seed) } catch {
        add(Self.refusedConfigs, example: error.message)
      }
    }
  }

  package init(races seeds: Range<UInt64>, flaw: LeaseFlaw? = nil) {
    for seed in seeds {
      counts["races", default: 0] += 1
      do {
        let race = try Race(seed: seed, flaw: flaw)
        counts["presses", default: 0] += race.presses
        counts[Self.forcedAfterBounce, default: 0] += race.forcedAfterBounce
        for fault in race.faults { add(fault.kind.rawValue, example: "seed \(seed) \(fault.text)") }
      } catch {
        add(Self.refusedConfigs, example: error.message)
      }
    }
  }

  package init(ruledHomes seeds: Range<UInt64>) {
    for seed in seeds {
      counts[Self.ruledHomes, default: 0] += 1
      do {
        let judge = try RuledHome(seed: seed).judge
        counts["firings", default: 0] += judge.acts.count
        counts["of them closes", default: 0] += judge.acts.count { $0.rule == "night" }
        counts["of them opens", default: 0] += judge.acts.count { $0.rule == "arrive" }
        counts["notices", default: 0] += judge.notices.count
        for (kind, text) in judge.findings { add(kind.rawValue, example: "seed \(seed) \(text)") }
      } catch {
        add(Self.refusedConfigs, example: error.message)
      }
    }
  }

  private static let ruledHomes = "homes with rules"
  private static let refusedConfigs = "configs that were refused"
  private static let healthyCommands = "commands on healthy days"
  private static let forcedAfterBounce = "presses forced on a bouncing door, after its travel time"

  private var faultRows: [String] {
    if self[Self.ruledHomes] > 0 {
      return RuleJudge.Fault.allCases.map(\.rawValue) + [Self.refusedConfigs]
    }
    return (races > 0 ? Race.Fault.allCases.map(\.rawValue) : Fault.allCases.map(\.rawValue))
      + [Self.refusedConfigs]
  }

  package var commands: Int { Invocation.allCases.reduce(0) { $0 + self[$1.rawValue] } }
  package var races: Int { self["races"] }
  package var faults: Int { faultRows.reduce(0) { $0 + self[$1] } }

  package subscript(row: String) -> Int { counts[row] ?? 0 }

  package mutating func add(_ episode: Episode, seed: UInt64) {
    let (record, verdict) = (episode.record, Judge.verdict(on: episode.record))
    counts["households", default: 0] += 1
    counts["presses", default: 0] += record.presses.count
    counts["answers", default: 0] += record.answers.count
    counts["alerts and all-clears", default: 0] += record.notices.count
    counts["commands after the faults", default: 0] += record.commands.count(where: \.mustSucceed)
    for (kind, count) in episode.invocations { counts[kind.rawValue, default: 0] += count }
    for (excuse, count) in verdict.excuses { counts[excuse.rawValue, default: 0] += count }
    for (measure, count) in verdict.counts {
      counts[measure.rawValue, default: 0] += count.total
      counts[measure.row("wrong"), default: 0] += count.wrong
      counts[measure.row("preventable"), default: 0] += count.preventable
      for (excuse, count) in count.excuses {
        counts[measure.row(excuse.rawValue), default: 0] += count
      }
    }
    if record.isHealthy {
      counts[Self.healthyCommands, default: 0] += episode.invocations.values.reduce(0, +)
    }
    for (refusal, count) in verdict.refusals { counts[refusal.row, default: 0] += count }
    var shown: Set<Fault> = []
    for finding in verdict.findings {
      let example = "seed \(seed) at \(finding.time.clock): \(finding.text)"
      add(finding.fault.rawValue, example: shown.insert(finding.fault).inserted ? example : nil)
    }
  }

  package mutating func add(_ other: Tally) {
    counts.merge(other.counts, uniquingKeysWith: +)
    examples.merge(other.examples) { Array(($0 + $1).prefix(Self.examplesKept)) }
  }

  private mutating func add(_ row: String, example: String?) {
    counts[row, default: 0] += 1
    guard let example, examples[row, default: []].count < Self.examplesKept else { return }
    examples[row, default: []].append(example)
  }

  package var report: String {
    func line(_ count: Int, _ name: String) -> String {
      String(repeating: " ", count: max(0, 9 - "\(count)".count)) + "\(count)  \(name)"
    }
    let totals = [
      "households", "presses", "answers", "alerts and all-clears", "commands after the faults",
    ]
    var lines = [line(commands, "commands")]
    lines += Invocation.allCases.map { line(self[$0.rawValue], "  " + $0.rawValue) }
    lines += totals.map { line(self[$0], $0) }
    lines += ["", "Against the true door, with no excuses:"]
    for measure in Measure.allCases {
      let total = "wrong, of \(self[measure.rawValue]) \(measure.rawValue)"
      lines.append(line(self[measure.row("wrong")], total))
      let reasons = Excuse.allCases.map(\.rawValue).filter { self[measure.row($0)] > 0 }
      lines += (["preventable"] + reasons).map { line(self[measure.row($0)], "  " + $0) }
    }
    lines += ["", "Other rules that were broken where nothing showed it:"]
    lines += Excuse.allCases.map(\.rawValue).filter { self[$0] > 0 }.map { line(self[$0], $0) }
    lines += [
      "",
      "Refusals that the manual names, in \(self[Self.healthyCommands]) \(Self.healthyCommands):",
    ]
    lines += NamedRefusal.allCases.map { line(self[$0.row], $0.rawValue) }
    if races > 0 {
      lines = ["races", "presses", Self.forcedAfterBounce].map { line(self[$0], $0) }
    }
    if self[Self.ruledHomes] > 0 {
      let rows = [Self.ruledHomes, "firings", "of them closes", "of them opens", "notices"]
      lines = rows.map { line(self[$0], $0) }
    }
    lines += ["", "Preventable faults:"]
    for row in faultRows {
      lines.append(line(self[row], row))
      lines += (examples[row] ?? []).map { "             " + $0 }
    }
    return lines.joined(separator: "\n")
  }

  package init(json: JSONValue) {
    for row in json.members ?? [] {
      counts[row.key] = row.value["count"]?.int
      examples[row.key] = row.value["examples"]?.array?.compactMap(\.string)
    }
  }

  package var json: JSONValue {
    .object(
      counts.map { row, count in
        var value: JSONValue = ["count": JSONValue(count)]
        value["examples"] = examples[row].map { .array($0.map(JSONValue.string)) }
        return JSONMember(row, value)
      })
  }
}

extension Measure {
  fileprivate func row(_ part: String) -> String { "\(rawValue): \(part)" }
}

extension NamedRefusal {
  fileprivate var row: String { "refused: \(rawValue)" }
}
