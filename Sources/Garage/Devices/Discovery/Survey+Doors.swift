import JSON
import TextKit

extension Survey {
  /// For each contact that looks like a garage door's and has no cover, the command that makes a
  /// door of it. `used` has the names of the parts that a door already has.
  package func doorSuggestions(besides used: Set<String>) -> [(parts: [Finding], flags: String)] {
    let covered = Set(findings.filter { $0.list == .doors }.map(\.part?.device))
    let free = findings.filter { !covered.contains($0.part?.device) && !used.contains($0.name) }
    let controls = free.filter {
      [.buttons, .switches].contains($0.list)
        && !["light", "restart", "update", "identify"].contains($0.part?.deviceClass)
        && !$0.isNamed("light", "lamp", "led", "restart", "reset", "safe", "lock")
    }
    let contacts = free.filter { $0.part.map { DeviceClass.isContact($0.deviceClass) } == true }
    let named = controls.filter { $0.isNamed("garage", "gate", "opener") }
    let neighbours = Dictionary(grouping: controls, by: \.part?.device)
    return contacts.compactMap { contact in
      let own = neighbours[contact.part?.device] ?? []
      let isGarage = contact.part?.deviceClass == "garage_door" || contact.isNamed("garage", "gate")
      guard isGarage || !own.isEmpty else { return nil }
      if contact.keys["value_template"]?.string?.firstRange(of: "garage_door_contact") != nil,
        let id = contact.keys["state_topic"]?.string?.after(prefix: "zigbee2mqtt/")
      {
        return ([], "--preset zigbee2mqtt --id \(id.quoted)")
      }
      let buttons = own.isEmpty ? named : own
      let choice = buttons.count == 1 ? buttons[0].name : "BUTTON"
      return (
        [contact] + (buttons.count == 1 ? buttons : []),
        "--sensor \(contact.name) --button \(choice)"
      )
    }
  }
}

extension Finding {
  fileprivate func isNamed(_ words: String...) -> Bool {
    title.lowercased().split { !$0.isLetter }.contains { words.contains(String($0)) }
  }
}
