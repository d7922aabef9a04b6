import GarageCore
import Testing
import TextKit

@Suite struct TimeWindowTests {
  /// The minutes of a UTC day that are inside, at this latitude on the prime meridian.
  private func minutes(_ text: String, latitude: Double, month: Int) throws -> Int {
    let window = try #require(TimeWindow(text, at: Location(latitude: latitude, longitude: 0)))
    let day = try #require(Timestamp.day(year: 2027, month: month, day: 21))
    return (0..<1440).count { window.contains(Seconds(day * 86400 + $0 * 60), zone: 0) }
  }

  @Test(
    arguments: [
      ("sunset-sunrise", 78, 6, 0...0), ("sunset-sunrise", 78, 12, 1440...1440),
      ("sunrise-sunset", 78, 6, 1440...1440), ("sunrise-sunset", -78, 6, 0...0),
      ("sunset+30m-sunrise-30m", 78, 6, 0...0), ("sunset+30m-sunrise-30m", 0, 3, 650...656),
      ("sunset-20:00", 51.5, 6, 0...0), ("sunset-20:00", 51.5, 12, 244...250),
      ("22:00-sunrise", 51.5, 6, 340...346), ("22:00 – 06:00", 0, 1, 480...480),
    ] as [(String, Double, Int, ClosedRange<Int>)])
  func aWindowFollowsTheSun(text: String, latitude: Double, month: Int, length: ClosedRange<Int>)
    throws
  {
    #expect(length.contains(try minutes(text, latitude: latitude, month: month)))
  }

  @Test(arguments: [
    "sunset", "sunset-sunset", "sunset+30-sunrise", "sunset+13h-sunrise", "dusk-06:00",
    "25:00-06:00",
  ])
  func nonsenseIsNoWindow(text: String) {
    #expect(TimeWindow(text, at: Location(latitude: 0, longitude: 0)) == nil)
  }
}
