import TextKit

extension Seconds {
  /// The Unix time of an ISO 8601 date, with or without a time. With no zone it is local time.
  init?(dateTime text: String) {
    var rest = Substring(text).unicodeScalars
    let date = rest.take { "0"..."9" ~= $0 || $0 == "-" }
    guard [nil, "T", " "].contains(rest.popFirst()) else { return nil }
    let clock = rest.take { "0"..."9" ~= $0 || $0 == ":" }
    let fraction = rest.first == "." ? rest.take { "0"..."9" ~= $0 || $0 == "." } : ""
    let local = "\(date)T\(clock)\("00:00:00".dropFirst(clock.count))"
    // The calendar would take 30 February as a day in March.
    guard let nominal = Timestamp.wall(iso: local + "+00:00"),
      Timestamp(nominal, offset: 0).iso.hasPrefix(local),
      let part = Double(decimal: "0" + fraction.prefix(7))
    else { return nil }
    func inZone(at wall: Seconds) -> Seconds? {
      Timestamp.wall(iso: local + Timestamp(wall).iso.suffix(6))
    }
    let zone = String(rest).filter { $0 != ":" }
    let whole: Seconds? =
      if zone.isEmpty {
        inZone(at: nominal).flatMap(inZone)
      } else if zone == "Z" {
        nominal
      } else if zone.first == "+" || zone.first == "-", [3, 5].contains(zone.count) {
        Timestamp.wall(iso: "\(local)\(zone.prefix(3)):\((zone.dropFirst(3) + "00").prefix(2))")
      } else {
        nil
      }
    guard let whole else { return nil }
    self = whole + part
  }
}
