/// Seconds on the world's clock.
package typealias Time = Double

/// All that happened in one episode. Things refer to each other by their places in these lists.
package struct Record {
  package var doors: [DoorRecord] = []
  package var words: [Word] = []
  package var processes: [ProcessRecord] = []
  package var commands: [Command] = []
  package var presses: [Press] = []
  package var answers: [Answer] = []
  package var notices: [Notice] = []
  package var hub: HubRecord = HubRecord()
  /// Each `status` that could not tell a door's state. They claim nothing.
  package var blanks: [Answer] = []
  /// Whether nothing went wrong all day, and each command found its door at an end or stopped it.
  package var isHealthy: Bool = false
  /// Whether the broker sends retained messages after the answer to a round trip.
  package var isBrokerLate: Bool = false
  package var reboots: [Time] = []
  /// When the wall clock was set forward.
  package var clockAdvances: [Time] = []
  package var end: Time = 0

  package init() {}

  /// After a reboot, only the wall clock can tell the age of what was saved at `time`.
  func looksOlder(_ time: Time, at now: Time) -> Bool {
    [reboots, clockAdvances].allSatisfy { $0.contains(where: (time...now).contains) }
  }
}

/// What can be claimed of a door.
package struct States: OptionSet, Sendable, CustomStringConvertible {
  package let rawValue: UInt8

  package init(rawValue: UInt8) { self.rawValue = rawValue }

  package static let open: States = States(rawValue: 1)
  package static let closed: States = States(rawValue: 2)
  package static let opening: States = States(rawValue: 4)
  package static let closing: States = States(rawValue: 8)
  package static let stopped: States = States(rawValue: 16)
  /// Nothing is in the doorway.
  package static let clear: States = States(rawValue: 32)
  package static let moving: States = [.opening, .closing]
  package static let resting: States = [.open, .closed, .stopped]
  package static let known: States = [.moving, .resting]
  package static let anything: States = [.known, .clear]

  private static let names: [(state: States, name: String)] = [
    (.open, "open"), (.closed, "closed"), (.opening, "opening"), (.closing, "closing"),
    (.stopped, "stopped"), (.clear, "clear"),
  ]

  /// Nil for `unknown` and `offline`, which claim nothing.
  package init?(named name: String) {
    guard let match = Self.names.first(where: { $0.name == name }) else { return nil }
    self = match.state
  }

  package var description: String {
    Self.names.filter { contains($0.state) }.map(\.name).joined(separator: " or ")
  }
}

/// What a door's sensors can tell.
package enum Sensing: Sendable {
  /// Its controller names each state.
  case words
  /// It says `open` for all but `closed`.
  case bottomSwitch
  case topSwitch, endSwitches, position
}

/// One real door, under however many names: what its owner told garagectl, and what it did.
package struct DoorRecord {
  package let name: String
  package var travelTime: Time
  package var settleTime: Time = 0
  package var isDirectional: Bool = false
  package var sensing: Sensing = .words
  /// Whether its owner has set `assume_closed`.
  package var assumesClosed: Bool = false
  /// Whether its config or preset has a word for `opening`.
  package var namesMovement: Bool = false
  /// Whether its controller answers a request for its state.
  package var canBeAsked: Bool = false
  /// Whether the service answers in its place, with the last state that it has.
  package var isReplyStored: Bool = false
  package var expiry: Time = .infinity
  package var warningDelay: Time?
  /// How long it may be open before an alert is due.
  package var alertDelay: Time?
  /// Each change of what the door really does.
  package var truth: [(time: Time, state: States)] = []
  /// When it halted and its opener did not notice.
  package var jams: [Time] = []
  /// When a contact reported a change that it took back at once.
  package var bounces: [Time] = []
  /// When its buzzer was told to sound.
  package var warnings: [Time] = []

  package init(name: String, travelTime: Time) {
    self.name = name
    self.travelTime = travelTime
  }

  var hasOneSwitch: Bool { sensing == .bottomSwitch }

  func truth(at time: Time) -> (time: Time, state: States) {
    truth.last { $0.time <= time } ?? (0, [])
  }

  /// Whether it really was in one of these states at any moment from `start` to `end`.
  func was(_ states: States, from start: Time, to end: Time) -> Bool {
    states.contains(truth(at: start).state)
      || truth.contains { $0.time > start && $0.time <= end && states.contains($0.state) }
  }

  /// When it last stood still, if it is moving.
  func departure(before time: Time) -> Time? {
    truth.prefix { $0.time <= time }.reversed().prefix { States.moving.contains($0.state) }.last?
      .time
  }
}

/// What one part of a message says about a door.
package struct Meaning: Sendable {
  /// A word replaces the last one of its aspect.
  package enum Aspect: CaseIterable, Sendable {
    case state, position, obstruction, availability
    /// Somebody has pressed the button, or the relay has pulsed.
    case press
  }

  package let aspect: Aspect
  /// The claims that this does not contradict.
  package let allows: States

  package init(_ aspect: Aspect, allows: States) {
    self.aspect = aspect
    self.allows = allows
  }

  package static func state(_ states: States) -> Meaning {
    Meaning(.state, allows: states.union(.clear))
  }

  package static func online(_ isOnline: Bool) -> Meaning {
    Meaning(.availability, allows: isOnline ? .anything : .clear)
  }

  package static func obstructed(_ isObstructed: Bool) -> Meaning {
    Meaning(.obstruction, allows: isObstructed ? .known : .anything)
  }

  /// Whether it leaves no state but these.
  func allowsOnly(_ states: States) -> Bool {
    !allows.isDisjoint(with: .known) && allows.subtracting(.clear).isSubset(of: states)
  }

  package static let press: Meaning = Meaning(.press, allows: .anything)
}

/// A meaning that has reached the broker.
package struct Word {
  package let door: Int
  package let meaning: Meaning
  package let time: Time
  /// When the broker stopped retaining it. That is `time` for one that was never retained.
  package var storedUntil: Time
  /// Whether the broker already retained just this message. Its store then shows no change, so the
  /// first such word stays the retained one.
  package var repeatsStore: Bool = false
  /// Whether the broker brought it back with an old store. It looks new, and may be long untrue.
  package var isRevived: Bool = false
  package var hearings: [Hearing] = []

  package init(door: Int, _ meaning: Meaning, at time: Time, isRetained: Bool) {
    self.door = door
    self.meaning = meaning
    self.time = time
    storedUntil = isRetained ? .infinity : time
  }

  func wasHeard(until end: Time) -> Bool { hearings.contains { $0.time <= end } }
}

/// A process has read a word from its socket.
package struct Hearing {
  package let process: Int
  package let time: Time
  package let isLive: Bool

  package init(by process: Int, at time: Time, isLive: Bool) {
    self.process = process
    self.time = time
    self.isLive = isLive
  }
}

/// One run of garagectl.
package struct ProcessRecord {
  package enum Trouble: Sendable {
    case disconnected, suspended, lagging, frozen
  }

  /// The doors that it keeps watching. There are none unless it is a watcher.
  package let watched: Set<Int>
  package let start: Time
  package var end: Time = .infinity
  package var troubles: [(kind: Trouble, start: Time, end: Time)] = []

  package init(watching watched: Set<Int> = [], start: Time) {
    self.watched = watched
    self.start = start
  }

  package var isWatcher: Bool { !watched.isEmpty }

  func had(_ kinds: Set<Trouble>, from: Time, to: Time) -> Bool {
    troubles.contains { $0.start <= to && $0.end >= from && kinds.contains($0.kind) }
  }

  func wasWell(from: Time, to: Time) -> Bool {
    start <= from && end >= to && !troubles.contains { $0.start <= to && $0.end >= from }
  }
}

/// An `--if`: the door must be in one of these states, and have been for `duration`.
package struct Proviso {
  package let door: Int
  package let states: States
  package let duration: Time

  package init(door: Int, states: States, duration: Time) {
    self.door = door
    self.states = states
    self.duration = duration
  }
}

/// What somebody asked of one door, and how that ended.
package struct Command {
  package enum Verb: String, CaseIterable, Sendable {
    case open, close, stop, trigger
  }

  package struct Flags: OptionSet, Sendable {
    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }

    package static let force: Flags = Flags(rawValue: 1)
    package static let noWait: Flags = Flags(rawValue: 2)
    package static let dryRun: Flags = Flags(rawValue: 4)
    package static let again: Flags = Flags(rawValue: 8)
    /// `--position 50`.
    package static let halfWay: Flags = Flags(rawValue: 16)
  }

  package let process: Int
  package let door: Int
  package let verb: Verb
  package let flags: Flags
  package let start: Time
  package let timeout: Time
  package var proviso: Proviso?
  /// Whether all faults had ended, and nothing stood in its way.
  package var mustSucceed: Bool = false
  /// When its process took a Ctrl-C or SIGTERM.
  package var interrupted: Time = .infinity
  package var end: Time = .infinity
  /// Nil if it was killed, or left out.
  package var exit: Int32?

  package init(
    _ verb: Verb, door: Int, flags: Flags = [], by process: Int, at start: Time, timeout: Time
  ) {
    self.process = process
    self.door = door
    self.verb = verb
    self.flags = flags
    self.start = start
    self.timeout = timeout
  }
}

/// A message from garagectl that a door's controller takes as an order to move.
package struct Press {
  package let process: Int
  package let door: Int
  /// Nil if no command owned up to it.
  package var command: Int?
  package let sent: Time
  /// When the broker sent the last packet that the process had read.
  package var horizon: Time
  /// When the process last read the answer to a round trip.
  package var lastRoundTrip: Time
  /// Whether it names a position, which even a push-button door goes straight to.
  package var hasDirection: Bool = false
  package var arrived: Time = .infinity
  /// When the controller worked the opener, and what the door did then. Nil if it changed nothing.
  package var effect: (time: Time, state: States)?

  package init(door: Int, by process: Int, at time: Time) {
    self.process = process
    self.door = door
    (sent, horizon, lastRoundTrip) = (time, time, time)
  }
}

/// A state that a process has told its user.
package struct Answer {
  package let process: Int
  package let door: Int
  package let state: States
  /// From then on the process had the time to look at what the broker retains.
  package let asked: Time
  /// The answer is right if it held at any moment from then on.
  package let horizon: Time
  package let time: Time

  package init(_ state: States, door: Int, by process: Int, asked: Time, horizon: Time, time: Time)
  {
    self.process = process
    self.door = door
    self.state = state
    self.asked = asked
    self.horizon = horizon
    self.time = time
  }
}

/// What a notifier was told of a door's being open.
package struct Notice {
  package enum Kind: Sendable {
    case alert, clear, flapping, calm
  }

  package let door: Int
  package let kind: Kind
  package let time: Time

  package init(_ kind: Kind, door: Int, at time: Time) {
    self.door = door
    self.kind = kind
    self.time = time
  }
}
