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
  } else if ["--commands", "--races", "--flaw", "--from", "--workers", "--seed", "--batch"]
    .contains(word),
    let number = words.popFirst().flatMap({ UInt32($0) }), number > 0
  {
    numbers[word] = UInt64(number)
  } else {
    (word == "--help" ? Console.output : Console.errors).line(usage)
    ThisProcess.exit(word == "--help" ? 0 : 2)
  }
}

let isRace = numbers["--races"] != nil
let flaw = numbers["--flaw"].flatMap { LeaseFlaw.allCases.dropFirst(Int($0) - 1).first }
guard let seed = numbers["--seed"] else {
  if let flaw { Console.output.line("With the flaw: \(flaw.rawValue)") }
  let flags = ["--races", "--flaw"].flatMap { flag in numbers[flag].map { [flag, "\($0)"] } ?? [] }
  let campaign = Campaign(
    goal: Int(numbers["--races"] ?? numbers["--commands"] ?? 1_000_000),
    raceFlags: isRace ? flags : [], firstSeed: numbers["--from"] ?? .random(in: 1...4_000_000_000))
  ThisProcess.exit(campaign.run(workers: Int(numbers["--workers"] ?? 2)) ? 0 : 1)
}
if let count = numbers["--batch"] {
  let seeds = seed..<seed + count
  Console.output.line((isRace ? Tally(races: seeds, flaw: flaw) : Tally(seeds: seeds)).json.compact)
  ThisProcess.exit(0)
}
do throws(Failure) {
  if isRace {
    let race = try Race(seed: seed, flaw: flaw)
    let lines = race.story + race.faults.map { "FAULT \($0.text) (\($0.kind.rawValue))" }
    Console.output.line(lines.joined(separator: "\n"))
    ThisProcess.exit(race.faults.isEmpty ? 0 : 1)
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
