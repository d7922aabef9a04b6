/// One place that notices go to: a notifier, or one URL of an Apprise notifier. Records of what was
/// told go by its `id`.
package struct Recipient: Hashable, Sendable {
  /// The notifier's.
  package let name: String
  /// A digest of where it leads. Files from before 2.0 have none.
  let address: String
  /// Its place among its notifier's URLs, from 1, if there are several.
  private let number: String

  package init(name: String, address: String, number: Int?) {
    self.name = name
    self.address = address
    self.number = number.map { "\($0)" } ?? ""
  }

  package init(id: String) {
    let parts =
      id.split(separator: "\t", omittingEmptySubsequences: false).map(String.init) + ["", ""]
    (name, address, number) = (parts[0], parts[1], parts[2])
  }

  package var id: String { "\(name)\t\(address)\t\(number)" }
  package var label: String { number.isEmpty ? name : "\(name) (URL \(number))" }
}

/// Says who takes over each recipient's record when the config has changed.
package struct Succession {
  private let old: [String: [Recipient]]
  private let byName: [String: [Recipient]]
  private let byAddress: [String: [Recipient]]

  package init(from old: [String], to new: [String]) {
    self.old = Dictionary(grouping: old.map(Recipient.init(id:)), by: \.name)
    byName = Dictionary(grouping: new.map(Recipient.init(id:)), by: \.name)
    byAddress = Dictionary(grouping: new.map(Recipient.init(id:)), by: \.address)
  }

  /// Itself; or else the same place under a new name, or the same name with a new place.
  func heirs(of id: String) -> [String] {
    let was = Recipient(id: id)
    guard let namesakes = byName[was.name] else {
      return byAddress[was.address]?.first { old[$0.name] == nil }.map { [$0.id] } ?? []
    }
    if let same = namesakes.first(where: { $0.address == was.address }) { return [same.id] }
    let known = Set((old[was.name] ?? []).map(\.address))
    return namesakes.filter { !known.contains($0.address) }.map(\.id)
  }
}
