import Platform
import Simulation
import SimulationJudge

let usage = """
  Runs garagectl's runtime in simulated households, and judges all that it does.

    --commands N   stop after this many commands (1000000)
    --from N       the first seed (1)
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
  } else if ["--commands", "--from", "--workers", "--seed", "--batch"].contains(word),
    let number = words.popFirst().flatMap({ UInt32($0) }), number > 0
  {
    numbers[word] = UInt64(number)
  } else {
    (word == "--help" ? Console.output : Console.errors).line(usage)
    ThisProcess.exit(word == "--help" ? 0 : 2)
  }
}

guard let seed = numbers["--seed"] else {
  let campaign = Campaign(
    commands: Int(numbers["--commands"] ?? 1_000_000), firstSeed: numbers["--from"] ?? 1)
  ThisProcess.exit(campaign.run(workers: Int(numbers["--workers"] ?? 2)) ? 0 : 1)
}
if let count = numbers["--batch"] {
  Console.output.line(Tally(seeds: seed..<seed + count).json.compact)
  ThisProcess.exit(0)
}
do {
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
