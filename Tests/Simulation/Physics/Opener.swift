import SimulatedWorld
import SimulationJudge

/// A door and its motor. It knows where it really is.
final class Opener {
  /// Where an obstacle turns a closing door round.
  private static let obstacleHeight = 0.3

  /// From end to end. Change it only while the door stands.
  var travelTime: Time
  /// Whether a press turns a closing door round. On other openers it stops the door.
  private let reversesOnPress: Bool
  private let world: World
  private(set) var state: States
  private var lastWay: States
  /// From 0, closed, to 1, when `state` began.
  private var start: (position: Double, time: Time)
  private var journey = 0
  /// `isJam` marks a halt that the opener does not notice.
  var changed: (_ isJam: Bool) -> Void = { _ in }
  var isBlocked = false

  init(travelTime: Time, isOpen: Bool, reversesOnPress: Bool, in world: World) {
    self.travelTime = travelTime
    self.reversesOnPress = reversesOnPress
    self.world = world
    state = isOpen ? .open : .closed
    lastWay = isOpen ? .opening : .closing
    start = (isOpen ? 1 : 0, world.now)
  }

  var isMoving: Bool { States.moving.contains(state) }

  var position: Double {
    let way = state == .opening ? 1.0 : state == .closing ? -1 : 0
    return min(1, max(0, start.position + way * (world.now - start.time) / travelTime))
  }

  /// The one button of a wall switch, a remote or a relay.
  func press() {
    switch state {
    case .closing where reversesOnPress: move(.opening)
    case .opening, .closing: halt()
    default: move(lastWay == .opening ? .closing : .opening)
    }
  }

  func move(_ way: States) {
    let end: States = way == .opening ? .open : .closed
    guard state != way, state != end else { return }
    let position = position
    lastWay = way
    become(way)
    after(way == .opening ? 1 - position : position) { $0.become(end) }
    guard way == .closing else { return }
    after(max(position / 10, position - Self.obstacleHeight)) {
      if $0.isBlocked { $0.move(.opening) }
    }
  }

  func move(to target: Double) {
    guard target > 0, target < 1 else { return move(target == 0 ? .closing : .opening) }
    halt()
    let distance = abs(target - position)
    guard distance > 0.01 else { return }
    move(target > position ? .opening : .closing)
    after(distance) { $0.halt() }
  }

  func halt(isJam: Bool = false) { if isMoving { become(.stopped, isJam: isJam) } }

  private func become(_ next: States, isJam: Bool = false) {
    start = (position, world.now)
    state = next
    journey += 1
    changed(isJam)
  }

  private func after(_ distance: Double, _ action: @escaping (Opener) -> Void) {
    world.after(distance * travelTime) { [self, journey] in
      if journey == self.journey { action(self) }
    }
  }
}
