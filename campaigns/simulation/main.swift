import GarageCore
import Platform
import SimulatedWorld
import Simulation
import SimulationJudge

let usage = """
  Runs garagectl's runtime in simulated households, and judges all that it does.

    --commands N   stop after this many commands (1000000)
    --races N      race several machines for one door instead, this many times
    --flaw N       with --races: leave out part 1 to 4 of the lease, which must press twice
    --firings N    run homes with rules instead, until those have fired this often
    --from N       the first seed (drawn at random)
    --workers N    how many processes share the work (2)
    --seed N       run this one household instead
    --trace        with --seed: tell its story
  """

var numbers: [String: UInt64] = [:]
var isTraced = false
var words = CommandLine.arguments.dropFirst()
while let word = words.popFirst() {
  if word == "--trace" {
    isTraced = true
  } else if word == "--batch" || (word.hasPrefix("--") && usage.contains("  \(word) N ")),
    let number = words.popFirst().flatMap({ UInt32($0) }), number > 0
  {
    numbers[word] = UInt64(number)
  } else {
    (word == "--help" ? Console.output : Console.errors).line(usage)
    ThisProcess.exit(word == "--help" ? 0 : 2)
  }
}

let (isRace, isRules) = (numbers["--races"] != nil, numbers["--firings"] != nil)
let flaw = numbers["--flaw"].flatMap { LeaseFlaw.allCases.dropFirst(Int($0) - 1).first }
guard let seed = numbers["--seed"] else {
  if let flaw { Console.output.line("With the flaw: \(flaw.rawValue)") }
  let flags = ["--races", "--firings", "--flaw"].flatMap { flag in
    numbers[flag].map { [flag, "\($0)"] } ?? []
  }
  let campaign = Campaign(
    goal: Int(numbers["--races"] ?? numbers["--firings"] ?? numbers["--commands"] ?? 1_000_000),
    kindFlags: isRace || isRules ? flags : [],
    firstSeed: numbers["--from"] ?? .random(in: 1...4_000_000_000))
  ThisProcess.exit(campaign.run(workers: Int(numbers["--workers"] ?? 2)) ? 0 : 1)
}
if let count = numbers["--batch"] {
  let seeds = seed..<seed + count
  let tally =
    isRace
    ? Tally(races: seeds, flaw: flaw) : isRules ? Tally(ruledHomes: seeds) : Tally(seeds: seeds)
  Console.output.line(tally.json.compact)
  ThisProcess.exit(0)
}
do throws(Failure) {
  func show(_ story: [String], faults: [(text: String, kind: String)]) -> Never {
    let lines = story + faults.map { "FAULT \($0.text) (\($0.kind))" }
    Console.output.line(lines.joined(separator: "\n"))
    ThisProcess.exit(faults.isEmpty ? 0 : 1)
  }
  if isRace {
    let race = try Race(seed: seed, flaw: flaw)
    show(race.story, faults: race.faults.map { ($0.text, $0.kind.rawValue) })
  }
  if isRules {
    let home = try RuledHome(seed: seed)
    show(home.story, faults: home.judge.findings.map { ($0.text, $0.kind.rawValue) })
  }
  let episode = try Episode(seed: seed, isTraced: isTraced)
  let findings = Judge.verdict(on: episode.record).findings.sorted { $0.time < $1.time }
  let lines = findings.map { "\($0.time.clock) FAULT \($0.text) (\($0.fault.rawValue))" }
  Console.output.line(
    (episode.story + lines + ["\(findings.count) faults"]).joined(separator: "\n"))
  ThisProcess.exit(findings.isEmpty ? 0 : 1)
} catch {
  Console.errors.line(error.message)
  ThisProcess.exit(1)
}
