import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct MonitoringTests {
  private let home: Home
  private let door: ScriptedDoor

  init() throws {
    home = try Home()
    door = try home.door("left", state: "closed", .manual)
    try home.configure(["doors": [door.entry()], "sensors": [["name": "heat"]]])
    try home.retain("heat", "21.5")
  }

  @Test func checkUsesNagiosCodes() throws {
    #expect(try home.run("check").output == "OK: left is closed | 'left'=0s;600;1800;0\n")
    try door.report("open")
    try home.run("check", "left", "-t", "30")
    #expect(
      try home.run("check", "-w", "0", "-c", "1h", exits: 1).output.hasPrefix("WARNING: left"))
    #expect(try home.run("check", "-c", "0", exits: 2).output.hasPrefix("CRITICAL: left"))
    try door.setOnline(false)
    #expect(try home.run("check", exits: 3).output == "UNKNOWN: left is offline\n")
    try home.broker.stop()
    #expect(try home.run("check", exits: 3).output.hasPrefix("UNKNOWN: cannot reach"))
  }

  @Test(arguments: [
    ["--nonsense"], ["-w"], ["-w", "soon"], ["-w", "2", "-c", "1"], ["nobody"],
    ["--config", "none"],
  ])
  func badUsageIsUnknown(arguments: [String]) throws {
    let lines = try home.run(["check"] + arguments, exits: 3).output.lines
    #expect(lines.count == 1 && lines[0].hasPrefix("UNKNOWN: "))
  }

  @Test func metricsReplaceTheFileEvenWithNoBroker() throws {
    let file = home.path + "/garage.prom"
    #expect(try home.run("metrics", "--output", file).output.isEmpty)
    #expect(try read(file).contains(#"garagectl_value{name="heat",kind="sensor"} 21.5"#))
    #expect(
      try FileManager.default.attributesOfItem(atPath: file)[.posixPermissions] as? Int == 0o644)
    try home.run("metrics", "--output", home.path, exits: 2)
    try home.broker.stop()
    try home.run("metrics", "--output", file, exits: 4)
    #expect(try read(file).contains("\ngaragectl_up 0\n"))
    #expect(try !read(file).contains("21.5"))
    let answer = try home.run("metrics", "--json", exits: 4).json
    #expect(answer["output"]?.string?.contains("garagectl_up 0") == true)
  }
}
