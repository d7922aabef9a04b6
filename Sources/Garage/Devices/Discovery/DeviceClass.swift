import JSON
import TextKit

/// What a device class means to us. Home Assistant defines them, and ESPHome uses the same.
package enum DeviceClass {
  /// Not one of theirs, which has only `problem` for this.
  package static let obstruction: String = "obstruction"

  private static let words: [String: (on: String, off: String)] = [
    "door": ("open", "closed"), "garage_door": ("open", "closed"), "window": ("open", "closed"),
    "opening": ("open", "closed"), "lock": ("unlocked", "locked"), "moisture": ("wet", "dry"),
    "motion": ("detected", "clear"), "occupancy": ("detected", "clear"),
    "smoke": ("detected", "clear"), "gas": ("detected", "clear"),
    "carbon_monoxide": ("detected", "clear"), "battery": ("low", "normal"),
    obstruction: ("obstructed", "clear"), "problem": ("problem", "ok"),
    "connectivity": ("connected", "disconnected"),
  ]

  /// The `map` that shows what a binary sensor's two payloads mean, if its class tells.
  package static func words(of name: String, on: String, off: String) -> JSONValue? {
    words[name].map { .object([JSONMember(on, .string($0.on)), JSONMember(off, .string($0.off))]) }
  }

  package static func isContact(_ name: String) -> Bool { words[name]?.on == "open" }

  static func isGarage(_ name: String?) -> Bool { ["garage", "gate"].contains(name) }

  static func mayBeDoor(_ name: String?) -> Bool { isGarage(name) || [nil, "door"].contains(name) }

  /// Why a cover is added only by name, if it is. One that is surely no door is skipped.
  package static func caution(aboutCover name: String?, isAssumed: Bool, at topic: String)
    throws(Skipped) -> String?
  {
    guard mayBeDoor(name) else {
      throw Skipped(
        topic: topic, reason: "a cover of class \((name ?? "").quoted) is not a garage door")
    }
    if isAssumed { return "it says that its state may be assumed and not measured" }
    return isGarage(name) ? nil : "it does not say that it is a garage door or a gate"
  }
}
