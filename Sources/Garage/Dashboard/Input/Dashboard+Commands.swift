import GarageCore
import GarageViews
import TextKit

/// Turns keys on the chosen tile into commands.
extension Dashboard {
  mutating func activate(at now: Instant) -> [Request] {
    guard board.selected?.device.kind != .sensor, let tile = usableTile(at: now) else { return [] }
    let device = tile.device
    switch device.role {
    case .door: return command(tile.likelyVerb, at: now)
    case .switch:
      let isOn = tile.value != .power(isOn: true)
      began(.pending(.power(isOn: isOn)), on: device.name)
      return [.command(device, .control(.turn(on: isOn)))]
    case .slider: isSliding.toggle()
    case .button: return [.command(device, .control(.press))]
    case .agent: openMenu(of: tile, at: now)
    case .scene(let scene) where tile.activity == nil:
      guard !scene.doorSteps.isEmpty else { return [.command(device, .scene)] }
      let detail = "It will \(scene.doorSteps.map(\.label).listed(conjunction: "and"))."
      dialog = .question(
        Question(
          "Run \(tile.title)?", detail: detail, .command(device, .scene), about: tile.status,
          at: now))
    default: break
    }
    return []
  }

  /// Asks first, except for a stop, which cannot wait.
  mutating func command(_ verb: DoorVerb, at now: Instant) -> [Request] {
    guard focus == nil, let tile = board.selected, tile.device.kind == .door else { return [] }
    let request = Request.command(tile.device, .door(DoorCommand(verb)))
    do {
      _ = try DoorCommand(verb).publication(for: tile.device)
    } catch {
      notify(error.message, .warning, at: now)
      return []
    }
    if verb == .stop, lastKey?.key == .character("s") { return [request] }
    guard usableTile(at: now) != nil else { return [] }
    let text = "\(verb == .trigger ? "Press" : verb.rawValue.capitalizedFirst) \(tile.title)?"
    let detail =
      tile.device.sources.isEmpty
      ? "It has no state, so it may go either way." : "It is \(tile.status.stateText.lowercased())."
    dialog = .question(Question(text, detail: detail, request, about: tile.status, at: now))
    return []
  }

  mutating func slide(_ direction: Direction, at now: Instant) {
    guard case .slider(let slider)? = board.selected?.device.role else { return }
    let all = ((slider.range.upperBound - slider.range.lowerBound) / slider.step).rounded(.up)
    let tenth = max(1, (all / 10).rounded())
    switch direction {
    case .left, .right: slide(steps: direction == .left ? -1 : 1, at: now)
    case .down, .pageDown: slide(steps: -tenth, at: now)
    case .up, .pageUp: slide(steps: tenth, at: now)
    case .home, .end: slide(steps: direction == .home ? -all : all, at: now)
    }
  }

  mutating func slide(steps: Double, at now: Instant) {
    guard case .slider(let slider)? = board.selected?.device.role, let tile = usableTile(at: now),
      let current = tile.value?.number
    else { return }
    let value = slider.snapped(current + steps * slider.step)
    guard value != current, value.isFinite else { return }
    slides.removeAll { $0.device.name == tile.device.name }
    slides.append(Slide(device: tile.device, value: value, due: now.uptime + Slide.delay))
    began(.pending(.number(value)), on: tile.device.name)
  }

  /// The chosen tile, if its controls work. If not, says why.
  private mutating func usableTile(at now: Instant) -> Tile? {
    guard focus == nil, let tile = board.selected else { return nil }
    guard let reason = hindrance(of: tile) else { return tile }
    notify("\(tile.title) is \(reason); nothing was sent", .warning, at: now)
    isSliding = false
    return nil
  }
}

extension Tile {
  /// What Enter asks of a door.
  var likelyVerb: DoorVerb {
    let payloads = device.door?.actuator?.payloads ?? [:]
    guard !device.sources.isEmpty else { return .trigger }
    switch status.doorState {
    case .opening where payloads[.stop] != nil, .closing where payloads[.stop] != nil: return .stop
    case .stopped where device.door?.isDirectional == false && payloads[.trigger] != nil:
      return .trigger
    case .closed, .closing: return .open
    default: return .close
    }
  }
}
