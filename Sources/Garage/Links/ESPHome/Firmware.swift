import ESPHome
import TextKit

/// What a garage controller's firmware does with a command, going by what it says of itself. Each
/// fact is from its maker's source. In doubt, a door is a push button that has no stop.
enum Firmware {
  /// A ratgdo on a Security+ 2.0 opener, or on any other.
  case ratgdo(isSecurityPlus2: Bool)
  case konnectedBlaQ(togglesOnly: Bool)
  case konnectedWhite, athom, unknown

  init(_ inventory: Inventory) {
    let project = inventory.info.project.lowercased()
    func has(_ word: String) -> Bool { project.firstRange(of: word) != nil }
    func entity(_ role: Channel.Role, _ name: String) -> Entity? {
      try? inventory.find(Channel(role, entity: name))
    }
    if project.hasPrefix("ratgdo.") {
      // Older builds do not name the protocol. Only Security+ 2.0 counts the openings.
      let isOther = ["secplusv1", "drycontact", "gate"].contains(where: has)
      self = .ratgdo(
        isSecurityPlus2: !isOther && (has("secplus2") || entity(.sensor, "Openings") != nil))
    } else if project.hasPrefix("konnected.garage-door") {
      let toggle = entity(.switch, "Toggle Only").map { inventory.states[$0.id] != .isOn(false) }
      self =
        project.hasSuffix("-q") ? .konnectedBlaQ(togglesOnly: toggle ?? false) : .konnectedWhite
    } else {
      self = has("athom") ? .athom : .unknown
    }
  }

  /// It has one reed switch, and says `opening` from its own press until the door leaves the
  /// bottom. Believing that would take the door for at rest all the way up.
  var guessesOpening: Bool { if case .konnectedWhite = self { true } else { false } }

  /// Its stop presses the button whatever the state, and so opens a closed door.
  var stopsByPressing: Bool { if case .athom = self { true } else { false } }

  /// For how long it beeps before a close.
  var warningTime: Seconds {
    switch self {
    case .konnectedBlaQ, .konnectedWhite: 5
    default: 0
    }
  }

  /// Whether its door has real open, close and stop commands, and that in words for its owner.
  func assumption(hasObstructionSensor: Bool) -> (isDirectional: Bool, text: String) {
    let (directional, button) = ("directional", "a push button with no stop")
    return switch self {
    case .ratgdo(isSecurityPlus2: true) where hasObstructionSensor:
      (
        true,
        "a ratgdo on Security+ 2.0, so \(directional). If its opener has no photo eye, close is a"
          + " toggle: then set directional to false"
      )
    case .ratgdo: (false, "a ratgdo that may toggle, so \(button)")
    case .konnectedBlaQ(togglesOnly: false):
      (
        true,
        "a Konnected blaQ, so \(directional). If you turn its Toggle Only on, set directional to"
          + " false"
      )
    case .konnectedBlaQ: (false, "a Konnected blaQ that is set to toggle only, so \(button)")
    case .konnectedWhite: (false, "a Konnected White, so \(button)")
    case .athom: (false, "an Athom, so \(button): its stop would open a closed door")
    case .unknown: (false, "firmware that garagectl does not know, so \(button)")
    }
  }
}
