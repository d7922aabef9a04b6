import JSON
import Platform
import Simulation
import SystemKit

/// Hands batches of seeds to workers, which are this program again. Their sums are added in the
/// order of the seeds, so the result does not depend on which is quicker.
final class Campaign {
  /// A worker ends after this many episodes, and takes with it all that its processes left behind.
  private let batchSize: UInt64

  private let loop = EventLoop()
  /// How many commands, races or firings to run.
  private let goal: Int
  /// The flags that make a worker run races or rules, and not households.
  private let kindFlags: [String]
  private var tally = Tally()
  private var nextToStart: UInt64
  private var nextToAdd: UInt64
  private var finished: [UInt64: Tally] = [:]
  private var running = 0
  private var crash: String?

  init(goal: Int, kindFlags: [String], firstSeed: UInt64) {
    self.goal = goal
    self.kindFlags = kindFlags
    batchSize = kindFlags.first == "--races" ? 1000 : 50
    (nextToStart, nextToAdd) = (firstSeed, firstSeed)
  }

  private var done: Int { tally.commands + tally.races + tally["firings"] }

  /// Returns whether every count of faults is 0.
  func run(workers: Int) -> Bool {
    let (start, firstSeed) = (Clock.uptime, nextToAdd)
    Console.errors.line("The first seed is \(firstSeed).")
    let progress = loop.every(30) { [self] in
      Console.errors.line("\(done) of \(goal), \(tally.faults) faults")
    }
    for _ in 0..<workers { startWorker() }
    loop.run { running == 0 }
    progress.cancel()
    Console.output.line(tally.report)
    Console.output.line(
      "\nSeeds \(firstSeed) to \(nextToAdd - 1) took \(Int(Clock.uptime - start)) s."
        + " To read one: make simulation ARGS='--seed N --trace\(kindFlags.first.map { " \($0) 1" } ?? "")'"
    )
    if let crash { Console.errors.line(crash) }
    return crash == nil && tally.faults == 0
  }

  private func startWorker() {
    guard done < goal, crash == nil else { return }
    let first = nextToStart
    nextToStart += batchSize
    var launch = Launch(
      [ThisProcess.executable, "--seed", "\(first)", "--batch", "\(batchSize)"] + kindFlags,
      timeout: 600)
    launch.outputLimit = 1 << 20
    running += 1
    loop.system.processes.run(launch) { [self] result in
      running -= 1
      guard result.failure == nil, let json = try? JSONValue(parsing: result.output) else {
        crash = "the worker for the seeds from \(first) \(result.failure ?? "gave no sums")"
        return
      }
      finished[first] = Tally(json: json)
      while done < goal, let next = finished.removeValue(forKey: nextToAdd) {
        tally.add(next)
        nextToAdd += batchSize
      }
      startWorker()
    }
  }
}
