import GarageCore
import Testing

@Suite(.endToEnd) struct SunTests {
  @Test(.outside) func sunriseAndSunsetAgreeWithAstral() throws {
    let python = try Outside.program("python", from: "sun")
    let lines = try Child.run([python, Home.project + "/Tests/Outside/sun.py"]).lines
    #expect(lines.count == 1460 && lines.contains { $0.hasSuffix("none") })
    for line in lines {
      let words = line.split(separator: " ").map(String.init)
      let numbers = words.compactMap { Double($0) }
      let event = try #require(Location.SunEvent(rawValue: words[3]))
      let ours = Location(latitude: numbers[0], longitude: numbers[1]).time(
        of: event, near: numbers[2])
      let isClose = numbers.count == 3 || abs(ours.time - numbers[3]) <= 120
      #expect(ours.happens == (numbers.count == 4) && isClose, "\(line): \(ours)")
    }
  }
}
