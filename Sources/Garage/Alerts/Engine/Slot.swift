/// Where the memory or the snoozes keep their entry for one of the present rules.
struct Slot {
  let name: String
  let key: String
  let origin: String

  /// For each entry that was made before a device was renamed, the slot that it now belongs in.
  /// `hasKey` says whether an entry has a slot's key already.
  static func heirs(
    of origins: [String: String], among slots: [Slot], hasKey: (String, Slot) -> Bool
  ) -> [String: Slot] {
    var free = Dictionary(grouping: slots.reversed().filter { !isHeld($0) }, by: \.origin)
    let held = Set(slots.filter(isHeld).map(\.name))
    func isHeld(_ slot: Slot) -> Bool {
      origins[slot.name] == slot.origin && hasKey(slot.name, slot)
    }
    var heirs: [String: Slot] = [:]
    for (name, origin) in origins.sorted(by: <) where !held.contains(name) {
      guard free[origin]?.contains(where: { hasKey(name, $0) }) == false else { continue }
      heirs[name] = free[origin]?.popLast()
    }
    return heirs
  }
}

extension Dictionary where Key == String {
  func moved(to heirs: [String: Slot]) -> Self {
    var new = filter { heirs[$0.key] == nil }
    for (old, heir) in heirs { new[heir.name] = self[old] ?? new[heir.name] }
    return new
  }
}
