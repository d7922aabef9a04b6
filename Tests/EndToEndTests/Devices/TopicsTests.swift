import JSON
import Testing

@Suite(.endToEnd) struct TopicsTests {
  @Test func listsWhatIsRetainedAndPublishesNothing() throws {
    let home = try Home()
    try home.configure([:])
    for (topic, text) in ["g/door": "closed", "g/odd": "a\u{1B}[2J\nb", "other": "1"] {
      try home.retain(topic, text)
    }
    let listener = try home.broker.client()
    try listener.subscribe("#")
    let lines = try home.run("topics", "g/#", "--listen", "0.1").output.lines
    #expect(lines.count == 3 && !lines.joined().contains("\u{1B}"))
    #expect(lines[1].split(separator: " ") == ["g/door", "-", "retained", "closed"])
    try listener.settle()
    #expect(listener.received.count == 3)
  }

  @Test func cutsALongValueAndTellsItsSize() throws {
    let home = try Home()
    try home.configure([:])
    try home.retain("a", String(repeating: "x", count: 2000))
    try home.retain("b", String(repeating: "x", count: 300_000))
    let topics = try home.run("topics", "--json", "--listen", "0.1").json["topics"]?.array ?? []
    #expect(topics.map { $0["bytes"] } == [2000, 300_000])
    #expect(topics.map { $0["value"]?.string?.count } == [1024, 0])
  }

  @Test func isLiveOnATerminal() throws {
    let home = try Home()
    try home.configure([:])
    try home.retain("g/door", "closed")
    let screen = try home.start("topics", terminal: Child.Terminal())
    try screen.expect(text: "closed")
    try home.publish("news", "fresh")
    for text in ["fresh", "/min"] { try screen.expect(text: text) }
    screen.type("q")
    try screen.expect(exit: 0)
  }

  @Test(arguments: ["a/#/b", "a+", "", "a\u{1B}"])
  func refusesABadFilter(filter: String) throws {
    let home = try Home()
    try home.configure([:])
    #expect(try home.run("topics", filter, exits: 2).errors.contains("the filter"))
  }

  @Test func leavesAdafruitIOAlone() throws {
    let home = try Home()
    try home.configure(["account": ["username": "u"], "broker": ["service": "adafruit"]])
    #expect(try home.run("topics", exits: 2).errors.contains("wildcards"))
  }
}
