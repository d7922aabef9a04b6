import Foundation
import Testing

@Suite(.endToEnd) struct RollingLogTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func holdsCommandsButNoRoutineReads() throws {
    try home.configure(["doors": [home.door().entry()]])
    try home.run("open", "left")
    let log = home.log
    #expect(log.contains(/left.*open|open.*left/))
    for _ in 1...3 { try home.run("status", "left") }
    #expect(try home.run("log").output == log)
  }

  @Test func losesItsOldestWholeLines() throws {
    try home.configure(["doors": [home.door().entry()]])
    let old = (1000...1299).map { "\($0) " + String(repeating: "é", count: 44) }
    try write(old.joined(separator: "\n") + "\n", to: "\(home.stateFolder)/garagectl.log")
    #expect(home.log.unicodeScalars.count == 15_000)
    try home.run("open", "left")
    #expect((13_500...15_000).contains(home.log.unicodeScalars.count))
    #expect(old.dropFirst().contains(home.log.lines[0]))
    #expect(home.log.lines.last?.contains("left") == true)
  }
}
