import JSON

/// A make of controller's topics and payloads, as defaults for the keys of a config entry.
package struct Preset: Sendable {
  /// How the preset serves one list.
  package struct Recipe: Sendable {
    /// What `id` means: "base topic".
    package let id: String
    package let example: String
    /// The fewest levels, parted by slashes, that `id` can have.
    var levels: Int = 1
    /// The allowed ids; empty if any is allowed.
    var choices: [String] = []
    /// The two values of the input, where only the wiring tells which one means closed.
    package var inputs: [String] = []
    /// What the owner must set on the device, or should know before the first command.
    package var setUp: String?
    /// Whether `keys` places the user's `json_path` in each of the device's kinds of message.
    var placesPath: Bool = false
    let keys: @Sendable (Address) -> JSONValue
  }

  /// Which device, and which of its readings, an entry means.
  struct Address {
    let id: String
    /// The user's `json_path`, if it is a single one.
    let path: String?
    /// The account's user name.
    var username: String = "USER"
    /// Whether the user says how to read the payload. That fits only the device's usual topic, so
    /// its others are left out.
    var hasOwnReader: Bool = false

    var levels: [String] { id.split(separator: "/").map(String.init) }

    /// `id` without its last `count` levels.
    func dropping(_ count: Int) -> String { levels.dropLast(count).joined(separator: "/") }
  }

  package let name: String
  /// The product, as its makers call it.
  package let title: String
  /// What to try when the device has no current state.
  package var whenSilent: String?
  /// Whether its topics start with the account's user name.
  package var needsUsername: Bool = false
  package let recipes: [ConfigList: Recipe]

  package typealias Use = (preset: Preset, list: ConfigList, recipe: Recipe)

  /// The lists that it serves, doors first.
  package var uses: [Use] {
    ConfigList.allCases.compactMap { list in recipes[list].map { (self, list, $0) } }
  }

  package static func named(_ name: String) -> Preset? {
    all.first { $0.name == name.lowercased() }
  }
}

/// Why an entry's `preset` and `id` give no defaults.
package struct PresetError: Error, Equatable, CustomStringConvertible {
  /// The key to correct.
  package let key: String
  package let description: String
}
