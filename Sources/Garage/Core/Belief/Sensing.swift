/// What a door's reports can tell apart. The names are stored in ledgers.
package enum Sensing: String, CaseIterable, Sendable {
  /// It names its movements, so `open` is the top.
  case words
  /// It has said `closing` or `stopped`, and is not known to say `opening`.
  case wordsButOpening
  /// It says `open` for all but `closed`.
  case bottomSwitch
  case topSwitch
  /// Two end switches, or a position: either end, or somewhere between.
  case bothEnds
  /// Its controller measures nothing, and goes by its last command.
  case guess

  /// The poses in which such a door may read as `state`.
  package func poses(reading state: DoorState) -> Set<DoorPose> {
    let between: Set<DoorPose> = [.rising, .midway, .falling]
    return switch (self, state) {
    case (_, .unknown), (_, .offline): Set(DoorPose.allCases)
    case (.guess, _): Self.words.poses(reading: state).union(DoorPose.allCases.filter(\.isMoving))
    case (.bottomSwitch, .open): between.union([.open, .leavingTop])
    case (.wordsButOpening, .open): [.rising, .open, .leavingTop]
    case (_, .open): [.open, .leavingTop]
    case (.topSwitch, _): between.union([.closed, .leavingBottom])
    case (_, .closed): [.closed, .leavingBottom]
    case (.bothEnds, _): between
    case (_, .opening): [.rising]
    case (_, .closing): [.falling]
    case (_, .stopped): [.midway]
    }
  }

  /// Whether only a belief tells that the door moves between its ends.
  var infersMovement: Bool { self == .topSwitch || self == .bothEnds }

  /// `previous` is what the door said until just now. A word for movement may be long out of date.
  func evidence(of state: DoorState, after previous: DoorState?) -> DoorBelief.Evidence {
    guard let previous, previous.isAtAnEnd else { return .report(poses(reading: state)) }
    return .change(from: poses(reading: previous), to: poses(reading: state))
  }

  /// What a report shows of the words that a door uses. `previous` is what it said just before.
  func learning(from state: DoorState, after previous: DoorState?) -> Sensing {
    switch (self, state) {
    case (.bottomSwitch, .opening), (.wordsButOpening, .opening): .words
    case (.bottomSwitch, .closing), (.bottomSwitch, .stopped): .wordsButOpening
    case (.words, .open) where previous == .closed: .bottomSwitch
    default: self
    }
  }
}

extension Door {
  /// As far as its config tells. A door with words may turn out to use more of them, or fewer.
  package var sensing: Sensing {
    switch sense {
    case .words: ownSensing ?? (reportsMovement ? .words : .bottomSwitch)
    case .endSwitches(let all): all.count == 1 ? .topSwitch : .bothEnds
    case .position: .bothEnds
    }
  }
}

extension Device {
  /// Whether it is a door whose state may depend on what is believed of it.
  package var mayInferMovement: Bool {
    guard let door, door.sense != .position else { return false }
    return door.sensing.infersMovement || door.openerLink != nil
      || sources.contains { $0.topic.link.has(.identifiesDoors) }
  }
}
