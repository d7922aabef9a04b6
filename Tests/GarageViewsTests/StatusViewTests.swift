import GarageCore
import GarageViews
import Testing

@Suite struct StatusViewTests {
  private let formatter = TimeFormatter(now: Instant(uptime: 10800, wall: 10800), zoneOffset: 3600)
  private let start = Instant(uptime: 0, wall: 0)

  private var lostDoor: DeviceStatus {
    var status = DeviceStatus(Device("left", .door(Door())), .unknown)
    status.last = SavedReading("open", since: start)
    return status
  }

  @Test func aTableTellsCurrentFromSaved() {
    let sensor = Device("heat", .sensor(Sensor(unit: "°C")))
    let statuses = [
      lostDoor, DeviceStatus(sensor, .known(.text("19.5")), origin: .live(start + 10790)),
      DeviceStatus(
        Device("note", .sensor(Sensor())), .known(.text("a\u{1B}[2J")), origin: .retained),
    ]
    #expect(
      Table.lines(StatusView(statuses, from: formatter).rows) == [
        "NAME  STATE     DETAILS", "left  Unknown   was Open (saved, 3 h ago)",
        "heat  19.5°C    updated 10 s ago", #"note  a\x1b[2J  retained"#,
      ])
  }

  @Test func aSavedStateStandsOnlyWhenAskedFor() {
    let current = StatusView([lostDoor], from: formatter)
    #expect(current.words == ["unknown"])
    #expect(
      current.json.compact
        == #"{"devices":[{"name":"left","kind":"door","state":"unknown","source":null,"online":null,"#
        + #""updated":null,"since":null,"last":{"state":"open","time":"1970-01-01T01:00:00+01:00"},"#
        + #""position":null,"assumed":false,"obstructed":null,"hold":null,"title":"left","unit":null}]}"#
    )
    let cached = StatusView([lostDoor], from: formatter, isCached: true)
    #expect(cached.words == ["open"] && cached.json["devices"]?[0]?["source"] == "saved")
  }

  @Test func anEventIsOneLine() {
    var view = EventView(.text) { _ in "the broker" }
    var output: [UInt8] = []
    view.append(
      .state(Report(lostDoor, previous: .known(.door(.open)))), from: formatter, to: &output)
    #expect(
      String(decoding: output, as: UTF8.self)
        == "1970-01-01T04:00:00+01:00  left: Unknown, was Open (saved, 3 h ago)\n")
  }
}
