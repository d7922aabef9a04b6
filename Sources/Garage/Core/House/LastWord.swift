import TextKit

/// What a device last said of its state on this connection.
enum LastWord {
  /// Whether a word can be dated. A retained message never replaces a live one.
  enum Freshness {
    case stored, live
  }

  struct Reading {
    /// `stopped` for a door that said `open` at a position midway; otherwise the same as `said`.
    var value: StateValue
    let said: StateValue
    var origin: Origin
    var freshness: Freshness
    /// The uptime from which silence is counted.
    var heard: Seconds
    var isStuck = false
  }

  case nothing
  case state(Reading)
  /// It spoke, but no state stands: the payload was nonsense, disputed, or has expired.
  case noState(Freshness)
  /// An empty payload, which also clears the broker's store.
  case cleared(Freshness)
  /// Its state lapsed in an outage. Only a retained message that agrees with it restores it.
  case doubted(StateValue?)

  var reading: Reading? {
    get { if case .state(let reading) = self { reading } else { nil } }
    set { self = newValue.map(LastWord.state) ?? reading.map { .noState($0.freshness) } ?? self }
  }

  var isHeard: Bool {
    switch self {
    case .nothing, .doubted: false
    case .state, .noState, .cleared: true
    }
  }

  var isLive: Bool {
    switch self {
    case .nothing: false
    case .state(let reading): reading.freshness == .live
    case .noState(let freshness), .cleared(let freshness): freshness == .live
    case .doubted: true
    }
  }
}

/// What a door's obstruction topic last said.
enum Obstruction: Equatable {
  case unheard
  case clear(LastWord.Freshness)
  case blocked(LastWord.Freshness)

  var isBlocked: Bool {
    if case .blocked = self { true } else { false }
  }
}
