import TextKit

/// Every pose that fits the evidence, under three assumptions: a report was true when it was made,
/// a travel ends in time unless something shows that it has not, and nobody has just pressed unseen
/// unless the evidence needs that.
package struct DoorBelief: Equatable, Sendable {
  package enum Evidence: Sendable {
    /// The door is in one of these poses.
    case report(Set<DoorPose>)
    /// It was in one of the first until just now.
    case change(from: Set<DoorPose>, to: Set<DoorPose>)
    /// `isBlind`: its state was not known, so it may have stood anywhere.
    case press(OpenerOrder, isBlind: Bool = false)
    /// It may set off only now, as when a relay is slow.
    case delay
    /// It has held a position for long enough to be at rest.
    case rest
  }

  /// Empty until there is evidence.
  package private(set) var poses: Set<DoorPose>
  /// When the movement began, or the door was last seen at rest or on the switch that it is leaving.
  private(set) var since: Instant
  /// How long the movement may take.
  private(set) var duration: Seconds

  package init(
    _ poses: Set<DoorPose> = [], since: Instant = Instant(uptime: 0, wall: 0), for time: Seconds = 0
  ) {
    self.poses = poses
    self.since = since
    duration = time
  }

  /// The uptime by which the door is at rest.
  package var restsBy: Seconds { since.uptime + duration }

  package func poses(at now: Instant) -> Set<DoorPose> {
    Set(poses.flatMap { $0.path.suffix(now.uptime < restsBy ? 3 : 1) })
  }

  package func mayMove(at now: Instant) -> Bool {
    now.uptime < restsBy && poses.contains(where: \.isMoving)
  }

  /// `opening` or `closing`, if the door is under way and can only be going there.
  func heading(at now: Instant) -> DoorState? {
    guard mayMove(at: now) else { return nil }
    return poses.isSubset(of: DoorPose.leavingBottom.path)
      ? .opening : poses.isSubset(of: DoorPose.leavingTop.path) ? .closing : nil
  }

  /// Whether `order` gets the door to `end` from every pose.
  func isSure(toReach end: DoorPose, by order: OpenerOrder, at now: Instant) -> Bool {
    let now = poses(at: now)
    return !now.isEmpty && now.flatMap(order.poses(from:)).allSatisfy { $0.path.last == end }
  }

  package mutating func learn(_ evidence: Evidence, travelTime: Seconds, at now: Instant) {
    switch evidence {
    case .report(let fitting):
      // However late it set off, it has its whole travel from when it was last on its switch.
      if isLeaving, poses.isDisjoint(with: fitting) { duration = max(duration, travelTime) }
      let kept = poses(at: now).intersection(fitting)
      guard !kept.isEmpty else {
        return become(explanation(fitting, travelTime, now), travelTime, now)
      }
      guard kept.contains(where: \.isMoving) else { return become(kept, 0, now) }
      poses = kept
      if isLeaving { become(kept, restsBy - now.uptime, now) }
    case .change(let before, let after):
      learn(.report(before), travelTime: travelTime, at: now)
      learn(.report(after), travelTime: travelTime, at: now)
    case .press(let order, let isBlind):
      let expected = poses(at: now)
      let start = expected.isEmpty || isBlind ? expected.union(DoorPose.resting) : expected
      // Until the opener has acted, and if it never does, a movement goes on. And what has halted a
      // door may halt it again, so only a report takes it out of midway.
      let going: Set<DoorPose> =
        order == .push || order == .halt ? expected.filter { $0.isMoving || $0 == .midway } : []
      let time = order == .halt ? restsBy - now.uptime : travelTime
      become(going.union(start.flatMap(order.poses(from:))), time, now)
    case .delay: if mayMove(at: now) { become(poses, max(travelTime, restsBy - now.uptime), now) }
    case .rest: if mayMove(at: now) { become([.midway], 0, now) }
    }
  }

  /// The last travel has ended where it should, whatever has been reported since.
  mutating func noteArrival(at now: Instant) {
    let ends = poses(at: now).subtracting([.midway])
    guard !mayMove(at: now), !ends.isEmpty else { return }
    self = DoorBelief(ends, since: since + duration)
  }

  private var isLeaving: Bool { poses == [.leavingBottom] || poses == [.leavingTop] }

  /// The poses that fit a report which nothing that was believed leads to.
  private func explanation(_ fitting: Set<DoorPose>, _ travelTime: Seconds, _ now: Instant)
    -> Set<DoorPose>
  {
    let resting = fitting.intersection(DoorPose.resting)
    guard !resting.isEmpty else { return fitting }
    let isRecent = !poses.isEmpty && now.uptime - restsBy < travelTime
    // The travel has not ended where it should, so the door may stand anywhere. No time that has
    // passed shows that a close got to the bottom.
    let wasClosing = !poses.isDisjoint(with: [.leavingTop, .falling])
    if poses.contains(where: \.isMoving), now.uptime >= restsBy, isRecent || wasClosing {
      return resting
    }
    if isRecent {
      let pressed = poses(at: now).flatMap(OpenerOrder.push.poses(from:)).flatMap(\.path)
      let unseen = fitting.intersection(pressed)
      if !unseen.isEmpty { return unseen }
    }
    // There was time for any press to have run its course.
    return resting == [.midway] ? resting : resting.subtracting([.midway])
  }

  private mutating func become(_ next: Set<DoorPose>, _ time: Seconds, _ now: Instant) {
    self = DoorBelief(next, since: now, for: next.contains(where: \.isMoving) ? time : 0)
  }
}
