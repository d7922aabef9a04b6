import GarageCore
import GarageKeys
import JSON
import TextKit

/// An item of one of the config's lists, as it is written. It need not be valid, so that an edit
/// can mend it.
package struct ListItem: Sendable {
  package let section: ConfigSection
  package let index: Int
  package let path: [JSONStep]
  package let value: JSONValue
  /// What the reader calls an item that has no name of its own.
  private var impliedName: String?

  package static func all(in root: JSONValue) -> [ListItem] {
    let alerts = root["alerts"] == nil ? [] : (try? Config(root).alertEntries.map(\.name)) ?? []
    return ConfigSection.all.filter(\.isList).flatMap { section in
      Entry(root).entries(section.name).enumerated().map {
        var item = ListItem(section: section, index: $0, path: $1.path, value: .object($1.members))
        if section.name == "alerts" { item.impliedName = alerts.dropFirst($0).first }
        return item
      }
    }
  }

  /// Finds an item by its name, ignoring case, or by its `position`.
  package init(_ name: String, in root: JSONValue) throws(Failure) {
    try self.init(name, among: Self.all(in: root))
  }

  package init(_ name: String, among all: [ListItem]) throws(Failure) {
    let wanted = name.trimmed().lowercased()
    let named = all.filter { $0.name.lowercased() == wanted }
    guard named.count < 2 else {
      throw Failure(
        .usage, "\(name.quoted) has several entries; use \(named.map(\.position).listed())")
    }
    guard let item = named.first ?? all.first(where: { $0.position == wanted }) else {
      let hint = name.nearest(in: all.map(\.name)).map { "did you mean \($0.escaped)?" }
      throw Failure(.usage, "there is no \(name.quoted); \(hint ?? "see `garagectl list`")")
    }
    self = item
  }

  private init(section: ConfigSection, index: Int, path: [JSONStep], value: JSONValue) {
    self.section = section
    self.index = index
    self.path = path
    self.value = value
  }

  package var name: String { value["name"]?.scalarText?.trimmed() ?? impliedName ?? position }

  /// `alert:2`, for an item with no name, or none of its own.
  package var position: String { "\(section.singular):\(index + 1)" }

  /// `door left`, or `alert:2`.
  package var label: String { name == position ? name : "\(section.singular) \(name.escaped)" }
}

extension ConfigSection {
  /// What one item of the list is called.
  package var singular: String { String(name.dropLast(name.hasSuffix("ches") ? 2 : 1)) }
}
