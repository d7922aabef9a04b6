/// One cover, sensor or control of a device.
package struct Entity: Equatable, Sendable {
  package enum Kind: String, CaseIterable, Sendable {
    case cover, sensor, `switch`, light, button, number
    case binarySensor = "binary sensor"
    case textSensor = "text sensor"
  }

  /// A key is a hash of the name, so entities of two kinds or sub-devices can share one.
  package struct ID: Hashable, Sendable {
    package let kind: Kind
    package let key: UInt32
    /// Its sub-device; 0 is the device itself.
    package let device: UInt32
  }

  package struct Traits: OptionSet, Sendable {
    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }

    package static let disabledByDefault: Traits = Traits(rawValue: 1)
    /// It reports what it was last told, and measures nothing.
    package static let assumesState: Traits = Traits(rawValue: 2)
    package static let position: Traits = Traits(rawValue: 4)
    package static let stop: Traits = Traits(rawValue: 8)
  }

  package let id: ID
  /// Empty for one that goes by its device's name.
  package let name: String
  package let deviceClass: String
  package var traits: Traits = []
  package var unit: String = ""
  package var decimals: Int = 0
}

package enum EntityState: Equatable, Sendable {
  package enum Operation: UInt32, Sendable {
    case idle, opening, closing
  }

  /// `position` is from 0, closed, to 1. An operation that we do not know is nil.
  case cover(position: Float, Operation?)
  case isOn(Bool)
  case number(Float)
  case text(String)
  /// The device has no reading.
  case missing
}

/// What a device says of itself.
package struct DeviceInfo: Equatable, Sendable {
  package var name: String = ""
  package var friendlyName: String = ""
  package var macAddress: String = ""
  package var version: String = ""
  /// Such as `ratgdo.v32board_secplus2`; empty for firmware that somebody built at home.
  package var project: String = ""
  package var subDevices: [UInt32: String] = [:]

  package init() {}
}

extension Entity.Kind {
  /// The numbers of one kind's messages, and of the fields in which they differ.
  struct Layout {
    let list: (type: UInt64, deviceClass: UInt64, disabled: UInt64, device: UInt64)
    let state: (type: UInt64, device: UInt64)?
  }

  var layout: Layout {
    switch self {
    case .binarySensor: Layout(list: (12, 5, 7, 10), state: (21, 4))
    case .cover: Layout(list: (13, 8, 9, 13), state: (22, 6))
    case .light: Layout(list: (15, 0, 13, 16), state: (24, 14))
    case .sensor: Layout(list: (16, 9, 12, 14), state: (25, 4))
    case .switch: Layout(list: (17, 9, 7, 10), state: (26, 3))
    case .textSensor: Layout(list: (18, 8, 6, 9), state: (27, 4))
    case .number: Layout(list: (49, 13, 9, 14), state: (50, 4))
    case .button: Layout(list: (61, 8, 6, 9), state: nil)
    }
  }
}
