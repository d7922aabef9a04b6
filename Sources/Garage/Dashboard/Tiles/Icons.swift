import GarageCore
import TextKit

extension Device {
  /// The configured icon, if it is one. A name such as `mdi:garage` gets the usual icon instead.
  /// Those are all emoji that every terminal draws two columns wide.
  var tileIcon: String {
    if let icon, (1...2).contains(icon.escaped.columns) { return icon }
    switch kind {
    case .door: return "🚪"
    case .sensor: return unit == nil ? "📡" : "📈"
    case .switch: return "💡"
    case .slider: return "🔆"
    case .button: return "🔔"
    case .agent: return "🌐"
    case .scene: return "🎬"
    }
  }
}
