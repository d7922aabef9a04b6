import SystemKit
import TextKit

/// A clock, some machines and a broker, all in memory. The real runtime runs in it with no socket,
/// file, process or sleep, and one seed always gives the same run.
package final class World {
  private struct Timer {
    let due: Seconds
    let action: () -> Void
  }

  package private(set) var now: Seconds = 0
  package var random: SeededRandom
  package private(set) lazy var broker: SimulatedBroker = SimulatedBroker(in: self)
  /// Real primitives, for a test that needs them.
  package var ciphers: any Ciphers = NoCiphers()
  /// What listens on TCP, by host name.
  package var servers: [String: (owner: SimulatedProcess, accepted: (any Stream) -> Void)] = [:]
  var processes: [SimulatedProcess] = []
  /// The one that waits in the middle of its turn, while the others run.
  var preempted: SimulatedProcess?
  /// The latest first. Of two with one time, the older is nearer to the end.
  private var timers: [Timer] = []

  package init(seed: UInt64 = 1) { random = SeededRandom(state: seed) }

  package func after(_ delay: Seconds, _ action: @escaping () -> Void) { at(now + delay, action) }

  /// Actions with one time run in the order in which they were given.
  package func at(_ due: Seconds, _ action: @escaping () -> Void) {
    let place = (timers.lastIndex { $0.due > due } ?? -1) + 1
    timers.insert(Timer(due: due, action: action), at: place)
  }

  /// Drops all that is still to happen.
  package func end() { timers = [] }

  /// Lets time pass, and returns early once `isDone`. Returns whether it is.
  @discardableResult
  package func run(for duration: Seconds, until isDone: () -> Bool = { false }) -> Bool {
    let end = now + duration
    while !isDone() {
      var next: (due: Seconds, process: SimulatedProcess?) = (timers.last?.due ?? .infinity, nil)
      for process in processes {
        let due = process.nextTurn
        if due < next.due { next = (due, process) }
      }
      guard next.due <= end else {
        now = max(now, end)
        return false
      }
      now = max(now, next.due)
      if let process = next.process { process.turn() } else { timers.removeLast().action() }
    }
    return true
  }
}

/// SplitMix64, so that a failing seed can be run again.
package struct SeededRandom: RandomNumberGenerator {
  private var state: UInt64

  package init(state: UInt64) { self.state = state }

  package mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    let mixed = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
    let twice = (mixed ^ (mixed >> 27)) &* 0x94D0_49BB_1331_11EB
    return twice ^ (twice >> 31)
  }

  package mutating func chance(_ probability: Double) -> Bool {
    Double.random(in: 0..<1, using: &self) < probability
  }

  package mutating func pick<Element>(_ elements: [Element]) -> Element {
    elements[Int.random(in: elements.indices, using: &self)]
  }
}
