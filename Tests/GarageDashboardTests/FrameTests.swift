import GarageCore
import GarageDashboard
import JSON
import TerminalKit
import Testing

struct FrameTests {
  /// The sample house, some minutes into a run.
  private func livedIn() throws -> Desk {
    var desk = try Desk(retained: ["left": "closed", "lamp": "on", "fan": "40"])
    desk.hear("open", on: "left")
    for value in ["18", "18.5", "20", "21", "19.5"] {
      desk.pass(150)
      desk.hear(value, on: "heat")
    }
    return desk
  }

  @Test func eightyColumns() throws {
    var desk = try livedIn()
    let expected = """
       garagectl                                                   ● Connected  12:12
      ┏ 🚪 Left door ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━┓╭ 📈 heat ────────────────╮
      ┃ │▆▆▆▆▆▆▆▆▆│  Open                                 ┃│ 19.5°C            18–21 │
      ┃ │         │  for 12 min                           ┃│                     ▂▇  │
      ┃ │         │                                       ┃│ ..................▁▃███ │
      ┗━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 12 min ago ┛╰─────────────── just now ╯
      ╭ 📡 porch ──────────────╮╭ 💡 lamp ────────────────╮╭ 🔆 fan ─────────────────╮
      │                        ││                         ││ 40                      │
      │ … Waiting              ││ On                 ━━━● ││ ━━━━━━━━━●───────────── │
      │                        ││                         ││                         │
      ╰────────────────────────╯╰─────────────── retained ╯╰─────────────── retained ╯
      ╭ 🔔 bell ───────────────╮╭ 🎬 night ───────────────╮
      │                        ││ · close left            │
      │       [ Press ]        ││ · set lamp off          │
      │                        ││                         │
      ╰────────────────────────╯╰─────────────────────────╯

       Enter close  L log  M messages  H history  q quit  ? keys
      """
    #expect(desk.text(80, 18) == expected)
  }

  @Test func fortyColumnsInASCII() throws {
    var desk = try livedIn()
    let expected = """
       garagectl                  * Connected
      # Left door ===========================#
      # |=======|  Open                      #
      # |       |  for 12 min                #
      #========================== 12 min ago #
      + heat ------------++ porch -----------+
      | 19.5 C     18-21 || ~ Waiting        |
      | ..........._.=#: ||                  |
      +-------- just now ++------------------+
      + lamp ------------++ fan -------------+
      | On          ===* || 40               |
      |                  || ======*--------- |
      +-------- retained ++-------- retained +

       Enter close  v list  ? keys        v 2
      """
    #expect(desk.text(40, 15, isASCII: true) == expected)
  }

  @Test func anOutage() throws {
    var desk = try livedIn()
    desk.link(.down(reason: "lost mqtt://pi:1883", retry: desk.now.uptime + 8))
    let expected = """
       garagectl                             ○ Down, retry in 8 s
      ┏ 🚪 Left door ━━━━━━━━━━━━━━━━━━━━━━━━┓╭ 📈 heat ─────────╮
      ┃ │   ?   │  ? Unknown                 ┃│ ? Unknown        │
      ┃ │       │  was Open                  ┃│ was 19.5°C       │
      ┗━━━━━━━━━━━━━━━━━━━ saved, 12 min ago ┛╰─ saved, just now ╯
      ╭ 📡 porch ────────╮╭ 💡 lamp ─────────╮╭ 🔆 fan ──────────╮
      │ … Waiting        ││ ? Unknown        ││ ? Unknown        │
      │                  ││ was On           ││ was 40           │
      ╰──────────────────╯╰──── saved 12 min ╯╰──── saved 12 min ╯
      ╭ 🔔 bell ─────────╮╭ 🎬 night ────────╮
      │    [ Press ]     ││ · close left     │
      │                  ││ · set lamp off   │
      ╰──────────────────╯╰──────────────────╯
       ✗ lost mqtt://pi:1883
       r retry now  L log  M messages  H history  q quit  ? keys
      """
    #expect(desk.text(60, 15) == expected)
  }

  @Test func largeLettersKeepThePlainWordsToo() throws {
    var desk = try livedIn()
    let text = desk.text(160, 50)
    #expect(text.contains("┏━┓┏━┓┏━╸┏┓╻") && text.contains("Open for 12 min"))
    #expect(text.contains("19.5°C") && text.contains("18–21"))
  }

  @Test func aScheduledReportIsCountedDownAndThenMissed() throws {
    var desk = try Desk(["sensors": [["name": "meter", "report_interval": 10]]])
    desk.pass(3)
    #expect(desk.text().contains("Waiting") && desk.text().contains("due in 7 s"))
    desk.hear("5", on: "meter")
    desk.pass(31)
    let text = desk.text()
    #expect(text.contains("! Stale") && text.contains("was 5") && text.contains("saved, 30 s ago"))
  }

  @Test func troubleIsToldInWords() throws {
    let door: JSONValue = [
      "name": "left", "state_topic": "left", "availability_topic": "up",
      "obstruction_topic": "beam",
    ]
    var desk = try Desk(["doors": [door]], retained: ["left": "closing", "beam": "obstructed"])
    desk.pass(30)
    #expect(desk.text().contains("! Stuck") && desk.text().contains("! Obstructed"))
    desk.hear("offline", on: "up")
    #expect(desk.text().contains("✗ Offline") && desk.text().contains("was Closing"))
  }

  @Test func aTabShowsADoorThatIsOpenOnAnotherScreen() throws {
    var json = Desk.sample
    json["screens"] = [
      ["name": "House", "tiles": ["lamp"]], ["name": "Garage", "tiles": ["left"]],
    ]
    var desk = try Desk(json)
    #expect(desk.text().contains("[House]  Garage!"))
    desk.hear("closed", on: "left")
    #expect(!desk.text().contains("Garage!"))
  }

  @Test func textFromADeviceStaysText() throws {
    var desk = try Desk()
    desk.type("M")
    desk.hear("a\u{1B}]0;b\u{7}", on: "porch")
    #expect(desk.text().contains(#"a\x1b]0;b\x07"#))
    #expect(!desk.text().contains("\u{1B}"))
  }

  @Test func anInvalidReportOfASliderIsIgnoredWithAWarning() throws {
    var desk = try Desk()
    desk.hear("400", on: "fan")
    #expect(desk.text().contains(#"! fan: cannot use "400""#) && desk.text().contains(" 40 "))
  }

  @Test func aFailureOutlastsWarningsUntilItIsDismissed() throws {
    var desk = try Desk()
    desk.dashboard.notify("left reversed", .bad, at: desk.now)
    for number in 0..<10 { desk.dashboard.notify("warning \(number)", .warning, at: desk.now) }
    desk.pass(3600)
    #expect(desk.text().contains("✗ 12:00 left reversed") && !desk.text().contains("warning"))
    desk.press(.escape)
    #expect(!desk.text().contains("reversed"))
  }

  @Test(arguments: [(40, 24), (80, 12), (40, 12)])
  func theHelpCanBeReadToItsEnd(width: Int, height: Int) throws {
    var desk = try Desk()
    desk.type("?")
    #expect(desk.text(width, height).contains("choose a tile"))
    desk.press(.end)
    #expect(desk.text(width, height).contains("q          quit"))
  }

  @Test func aQuietScreenIsDrawnSeldomAndIsNeverOutOfDate() throws {
    var desk = try livedIn()
    desk.pass(60)
    var (shown, frames) = (desk.picture(), 0)
    for _ in 0..<300 {
      desk.pass(1)
      let current = desk.picture()
      if desk.now.uptime >= shown.expiry { (shown, frames) = (current, frames + 1) }
      #expect(shown.frame.rows == current.frame.rows)
    }
    #expect(frames <= 15)
  }
}
