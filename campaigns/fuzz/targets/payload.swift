import AdafruitIO
import GarageCore
import TextKit

/// The small readers that any device or argument can reach. Escaped text must hold no control.
func exercise(_ bytes: [UInt8]) {
  let text = bytes.text
  precondition(!text.escaped.unicodeScalars.contains { $0.properties.generalCategory == .control })
  _ = Seconds(duration: text).map { ($0.durationText, $0.ageText) }
  _ = (Double(decimal: text)?.plainText, Topic.fault(in: text), Notice(payload: bytes))
  _ = PayloadMap([("open", 1), ("O", 2)]).meaning(of: text)
}
