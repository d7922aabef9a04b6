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

  fileprivate func isSame(as other: Recipient) -> Bool {
    name == other.name && address == other.address
  }
}

/// Says who takes over each recipient's record when the config has changed.
package struct Succession {
  private let new: [Recipient]
  /// Those with only an old record, and those with none.
  private let gone: [Recipient]
  private let added: [Recipient]

  package init(from before: [String], to after: [String]) {
    let (old, new) = (before.map(Recipient.init(id:)), after.map(Recipient.init(id:)))
    self.new = new
    gone = old.filter { !new.contains(where: $0.isSame) }
    added = new.filter { !old.contains(where: $0.isSame) }
  }

  /// Itself; or else the same place under a new name, or else the same name with a new place.
  func heirs(of id: String) -> [String] {
    let was = Recipient(id: id)
    if let same = new.first(where: was.isSame) ?? added.first(where: { $0.address == was.address })
    {
      return [same.id]
    }
    return added.filter { heir in
      heir.name == was.name && !gone.contains { $0.address == heir.address }
    }.map(\.id)
  }
}
