import CMosquitto

/// What an MQTT 5 broker announces when it accepts a login. Version 3.1.1 announces nothing.
public struct MosquittoLimits: Equatable, Sendable {
  /// The largest packet that the broker takes, in bytes.
  public internal(set) var packetSize: Int?
  /// Whether the broker keeps retained messages.
  public internal(set) var retains: Bool = true
  /// Whether a filter may have `+` or `#`.
  public internal(set) var allowsWildcards: Bool = true
}

extension MosquittoLimits {
  init(properties: OpaquePointer?) {
    func isAvailable(_ feature: mqtt5_property) -> Bool {
      var flag: UInt8 = 1
      mosquitto_property_read_byte(properties, Int32(feature.rawValue), &flag, false)
      return flag != 0
    }
    var size: UInt32 = 0
    mosquitto_property_read_int32(
      properties, Int32(MQTT_PROP_MAXIMUM_PACKET_SIZE.rawValue), &size, false)
    packetSize = size == 0 ? nil : Int(clamping: size)
    retains = isAvailable(MQTT_PROP_RETAIN_AVAILABLE)
    allowsWildcards = isAvailable(MQTT_PROP_WILDCARD_SUB_AVAILABLE)
  }
}
