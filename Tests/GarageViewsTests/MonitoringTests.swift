import GarageCore
import GarageViews
import Testing

private let now = Instant(uptime: 10_000, wall: 1_800_000_000)

private func door(_ name: String, _ state: String, for age: Double = 0, isExact: Bool = true)
  -> DeviceStatus
{
  var status = DeviceStatus(
    Device(name, .door(Door())),
    state == "offline" ? .offline : .known(.door(DoorState(rawValue: state) ?? .unknown)))
  (status.since, status.isSinceExact) = (now + -age, isExact)
  return status
}

private func sensor(_ name: String, _ value: String, unit: String? = nil) -> DeviceStatus {
  DeviceStatus(Device(name, .sensor(Sensor(unit: unit))), .known(.text(value)))
}

@Suite struct NagiosCheckTests {
  private func check(_ statuses: DeviceStatus...) -> NagiosCheck {
    NagiosCheck(statuses, NagiosCheck.Thresholds(warning: nil, critical: nil), at: now)
  }

  @Test(arguments: [
    (door("left", "closed", for: 9000), "OK: left is closed | 'left'=0s;600;1800;0"),
    (door("left", "open", for: 599), "OK: left has been open for 9 min | 'left'=599s;600;1800;0"),
    (
      door("left", "stopped", for: 600),
      "WARNING: left has been stopped for 10 min | 'left'=600s;600;1800;0"
    ),
    (
      door("left", "open", for: 1800, isExact: false),
      "CRITICAL: left has been open for at least 30 min | 'left'=1800s;600;1800;0"
    ),
    (door("left", "open", isExact: false), "UNKNOWN: left is open, but nobody saw since when"),
    (door("left", "offline"), "UNKNOWN: left is offline"),
    (sensor("damp", "4.5e1", unit: "%"), "OK: damp is 4.5e1 % | 'damp'=45%"),
  ])
  func saysHowLong(status: DeviceStatus, line: String) { #expect(check(status).text == line) }

  @Test func anOfflineDoorHidesNoCriticalOne() {
    #expect(check(door("a", "offline"), door("b", "open", for: 9000)).level == .critical)
    #expect(check(door("a", "offline"), door("b", "closed")).level == .unknown)
  }

  @Test func textCannotForgePerformanceData() {
    #expect(check(sensor("a", "x|y=1\n")).text == "OK: a is x¦y=1\\n")
    #expect(check(sensor("Al's|=", "1")).text == "OK: Al's¦= is 1 | 'Al''s¦_'=1")
  }
}

@Suite struct PrometheusTextTests {
  @Test func givesNoSampleForWhatIsNotKnown() {
    let statuses = [door("a", "stopped"), door("b", "offline"), sensor("c", "some words")]
    let lines = PrometheusText(statuses, isConnected: true, at: now).text.split(separator: "\n")
    #expect(
      lines.filter { $0.hasPrefix("garagectl_door_open") }
        == [#"garagectl_door_open{name="a",kind="door"} 1"#])
    #expect(lines.contains(#"garagectl_door_state{name="b",kind="door",state="offline"} 1"#))
    #expect(!lines.contains { $0.contains("some words") || $0.hasPrefix("garagectl_value") })
  }

  @Test func labelsStayLabels() {
    let text = PrometheusText([sensor("a\"\\", "21.5", unit: "°C")], isConnected: true, at: now)
      .text
    #expect(text.hasSuffix(#"garagectl_value{name="a\"\\",kind="sensor",unit="°C"} 21.5"# + "\n"))
  }
}
