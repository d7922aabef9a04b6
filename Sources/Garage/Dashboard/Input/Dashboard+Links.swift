import GarageCore

/// Connecting and disconnecting. A Bricklet or agent that the user let go stays so in later runs.
extension Dashboard {
  package func keepsAway(from link: LinkID) -> Bool {
    link.memoryKey.map(memory.disconnected.contains) ?? false
  }

  mutating func connect(_ chosen: some Collection<LinkID>) -> [Request] {
    memory.disconnected.subtract(chosen.compactMap(\.memoryKey))
    return chosen.map(Request.reconnect)
  }

  mutating func disconnect(_ chosen: some Collection<LinkID>) -> [Request] {
    memory.disconnected.formUnion(chosen.compactMap(\.memoryKey))
    return chosen.map(Request.disconnect)
  }

  /// The chosen tile's links, without the broker's, which all tiles share.
  var ownLinks: Set<LinkID> { (board.selected?.device.links ?? []).filter { !$0.has(.brokered) } }

  mutating func toggleOwnLinks() -> [Request] {
    ownLinks.contains(where: keepsAway) ? connect(ownLinks) : disconnect(ownLinks)
  }
}

extension LinkID {
  fileprivate var memoryKey: String? { endpoint?.description }
}
