import ESPHome
import GarageCore
import TextKit

/// What a garage controller's firmware measures and does with a command, going by what it says of
/// itself. Each fact is from its maker's source. In doubt, a door is a push button with no stop.
enum Firmware {
  /// A ratgdo on a Security+ 2.0 opener, or on any other.
  case ratgdo(isSecurityPlus2: Bool)
  /// As shipped it looks for the door overhead. Built without that sensor, it has a reed switch.
  case konnectedWhite(looksOverhead: Bool)
  case konnectedBlaQ, athom, unknown

  init(_ inventory: Inventory) {
    let project = inventory.info.project.lowercased()
    func has(_ word: String) -> Bool { project.firstRange(of: word) != nil }
    if project.hasPrefix("ratgdo.") {
      // Older builds do not name the protocol. Only Security+ 2.0 counts the openings.
      let isOther = ["secplusv1", "drycontact", "gate"].contains(where: has)
      let counts = inventory.entity(.sensor, "Openings") != nil
      self = .ratgdo(isSecurityPlus2: !isOther && (has("secplus2") || counts))
    } else if project.hasPrefix("konnected.garage-door") {
      let looksOverhead = inventory.entity(.sensor, "Sensor distance") != nil
      self =
        project.hasSuffix("-q") ? .konnectedBlaQ : .konnectedWhite(looksOverhead: looksOverhead)
    } else {
      self = has("athom") ? .athom : .unknown
    }
  }

  var sensing: Sensing? {
    guard case .konnectedWhite(let looksOverhead) = self else { return nil }
    return looksOverhead ? .topSwitch : .bottomSwitch
  }

  /// The movement that it claims from its own press on, while its one sensor still has the door.
  var guessedMovement: EntityState.Operation? {
    sensing.map { $0 == .topSwitch ? .closing : .opening }
  }

  /// Its stop presses the button whatever the state, and so opens a closed door.
  var stopsByPressing: Bool { if case .athom = self { true } else { false } }

  /// For how long it beeps before a close.
  var warningTime: Seconds {
    switch self {
    case .konnectedBlaQ, .konnectedWhite: 5
    default: 0
    }
  }

  /// Which real commands its door has, and that in words for its owner.
  var assumption: (isDirectional: Bool, hasStop: Bool, text: String) {
    let button = "a push button with no stop"
    return switch self {
    case .ratgdo(isSecurityPlus2: true):
      (
        false, true,
        "a ratgdo on Security+ 2.0, whose close is a toggle without a photo eye, so a push button."
          + " If its opener has a photo eye, give it --directional with `garagectl edit`"
      )
    case .ratgdo: (false, false, "a ratgdo that may toggle, so \(button)")
    case .konnectedBlaQ:
      (true, true, "a Konnected blaQ, so directional whenever its Toggle Only is off")
    case .konnectedWhite(looksOverhead: true):
      (false, false, "a Konnected White, which sees the door only overhead, and \(button)")
    case .konnectedWhite: (false, false, "a Konnected White, so \(button)")
    case .athom: (false, false, "an Athom, so \(button): its stop would open a closed door")
    case .unknown: (false, false, "firmware that garagectl does not know, so \(button)")
    }
  }
}

/// The entities that change how a firmware's cover is to be taken.
extension Inventory {
  var toggleOnlySwitch: Entity? { entity(.switch, "Toggle Only") }
  var closingDelay: Entity? { entity(.number, "Closing Delay") }

  /// A dry-contact ratgdo's, the top one first. Its cover arrives by a timer, whatever they say. A
  /// build with an encoder lists them too, and has none.
  var limitSwitches: [Entity] {
    let both = ["Open", "Close"].compactMap { entity(.binarySensor, "\($0) limit switch") }
    return both.count == 2 && !info.project.hasSuffix("_enc") ? both : []
  }

  func settings(of cover: Entity) -> ControllerSettings {
    let isGuess = cover.traits.contains(.assumesState)
    var settings = ControllerSettings(
      sensing: !limitSwitches.isEmpty ? .bothEnds : isGuess ? .guess : Firmware(self).sensing)
    settings.alarmTime = Firmware(self).warningTime
    settings.togglesOnly = toggleOnlySwitch.map { states[$0.id] != .isOn(false) } ?? false
    if case .number(let delay)? = closingDelay.flatMap({ states[$0.id] }), delay > 0 {
      settings.closingDelay = Seconds(min(delay, 600))
    }
    return settings
  }
}
