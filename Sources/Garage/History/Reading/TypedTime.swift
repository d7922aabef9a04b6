import GarageCore
import TextKit

/// A point in time as people type it after `--since` and `--until`.
package struct TypedTime {
  private static let advice =
    "use a duration (12h, 7d), a date (2026-03-02, 2 March), either day with a time (18:30),"
    + " today, yesterday or a weekday"
  private static let weekdays = [
    "thursday", "friday", "saturday", "sunday", "monday", "tuesday", "wednesday",
  ]
  private static let months = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
  ]
  private static let units: [(name: String, length: Seconds)] = [
    ("seconds", 1), ("minutes", 60), ("hours", 3600), ("days", .day), ("weeks", 7 * .day),
    ("months", 30 * .day), ("years", 365 * .day),
  ]

  private let flag: String
  private let typed: String
  private let calendar: Calendar

  /// All of a day or month, or the empty range at a moment. `flag` is for the message.
  package static func span(of text: String, for flag: String, _ calendar: Calendar) throws(Failure)
    -> Range<Seconds>
  {
    try TypedTime(flag: flag, typed: text, calendar: calendar).span()
  }

  private func span() throws(Failure) -> Range<Seconds> {
    guard typed.utf8.count <= 64 else { throw failure(Self.advice) }
    var words = Self.words(of: typed)
    if let age = age(of: words) { return (calendar.now - age)..<(calendar.now - age) }
    guard let (timeOfDay, zone) = try takeTime(from: &words) else {
      let days = try days(of: words)
      return calendar.time(on: days.lowerBound)..<calendar.time(on: days.upperBound)
    }
    var day = words.isEmpty ? calendar.today : try days(of: words).lowerBound
    if words.isEmpty, calendar.time(on: day, at: timeOfDay) > calendar.now { day -= 1 }
    let times =
      zone.map { [Seconds(day) * .day + timeOfDay - $0] } ?? calendar.times(on: day, at: timeOfDay)
    guard let time = times.first else { throw failure("the clocks skipped that time") }
    guard times.count == 1 else {
      let choices = times.map { calendar.text(of: $0, "%FT%R%z") }
      throw failure("it is ambiguous, since the clocks went back; write \(choices.listed())")
    }
    return time..<time
  }

  private func failure(_ reason: String) -> Failure {
    Failure(.usage, "\(flag) cannot be \(typed.quoted); \(reason)")
  }

  private static func words(of text: String) -> [String] {
    var characters = Array(text.lowercased())
    for index in characters.indices.dropFirst().dropLast()
    where "t_".contains(characters[index]) && characters[index - 1].isNumber
      && characters[index + 1].isNumber
    {
      characters[index] = " "
    }
    return characters.split { $0.isWhitespace || $0 == "," }.map { String($0) }
      .filter { !["at", "on", "of", "the"].contains($0) }
  }

  private func age(of words: [String]) -> Seconds? {
    if words == ["now"] { return 0 }
    let words = words.last == "ago" ? Array(words.dropLast()) : words
    let text = words.joined()
    // Eight digits are a date, and two numbers side by side are no duration.
    let isDate = text.count == 8 && text.hasPrefix("20") && Int(text) != nil
    guard !isDate, words.count == 1 || text.last?.isLetter == true else { return nil }
    if let age = Seconds(duration: text) { return age }
    let amount = text.prefix { !$0.isLetter }
    let unit = text.dropFirst(amount.count)
    guard !unit.isEmpty, let count = Double(decimal: amount), count >= 0,
      let length = Self.units.first(where: { $0.name.hasPrefix(unit) })?.length
    else { return nil }
    return min(count * length, calendar.now)
  }

  /// Takes a time of day off the end, with its zone if it has one.
  private func takeTime(from words: inout [String]) throws(Failure) -> (Seconds, zone: Seconds?)? {
    if let hour = ["midnight": 0.0, "noon": 12.0][words.last ?? ""] {
      words.removeLast()
      return (hour * 3600, nil)
    }
    let isHalf = { (word: String) in word.hasSuffix("am") || word.hasSuffix("pm") }
    guard var first = words.firstIndex(where: { $0.contains(":") || isHalf($0) }) else {
      return nil
    }
    if first > 0, words[first].count == 2 { first -= 1 }
    var rest = Substring(words[first...].joined())
    words.removeSubrange(first...)
    let digits = rest.prefix { $0.isNumber || ":.".contains($0) }
    rest = rest.dropFirst(digits.count)
    let fields = digits.split(separator: ":", omittingEmptySubsequences: false)
    var parts = fields.compactMap { Double(decimal: $0) }
    guard (1...3).contains(parts.count), parts.count == fields.count,
      !fields.prefix(2).joined().contains("."), parts.dropFirst().allSatisfy({ $0 < 60 })
    else { throw failure(Self.advice) }
    if rest.hasPrefix("am") || rest.hasPrefix("pm") {
      guard (1...12).contains(parts[0]) else { throw failure("there is no such time of day") }
      parts[0] = parts[0].truncatingRemainder(dividingBy: 12) + (rest.first == "p" ? 12 : 0)
      rest = rest.dropFirst(2)
    }
    let time = zip(parts, [3600, 60, 1]).reduce(0) { $0 + $1.0 * $1.1 }
    guard time <= .day else { throw failure("there is no such time of day") }
    if rest.isEmpty { return (time, nil) }
    if ["z", "utc", "gmt"].contains(rest) { return (time, 0) }
    let zone = rest.dropFirst().filter { $0 != ":" }
    guard rest.first == "+" || rest.first == "-", [2, 4].contains(zone.count),
      let number = UInt(zone).map({ zone.count == 2 ? $0 * 100 : $0 }), number <= 1400
    else { throw failure("end the time with nothing, Z, or a zone such as +01:00") }
    return (time, Seconds(number / 100 * 3600 + number % 100 * 60) * (rest.first == "-" ? -1 : 1))
  }

  private func days(of words: [String]) throws(Failure) -> Range<Int> {
    var words = words
    let today = calendar.today
    if words == ["today"] { return today..<(today + 1) }
    if words == ["yesterday"] { return (today - 1)..<today }
    let latest = words.first == "last" ? today - 1 : today
    if words.first == "last" { words.removeFirst() }
    if let weekday = words.first.flatMap({ Self.place(of: $0, in: Self.weekdays) }) {
      let day = latest - (latest - weekday + 7) % 7
      if words.count == 1 { return day..<(day + 1) }
      let date = try dates(of: Array(words.dropFirst()))
      guard date.lowerBound % 7 == weekday else { throw failure("that date is another weekday") }
      return date
    }
    return try dates(of: words)
  }

  private func dates(of words: [String]) throws(Failure) -> Range<Int> {
    let text = words.joined(separator: " ")
    var fields = text.split { " -/.".contains($0) }
    if fields.count == 1, text.count == 8, Int(text) != nil {
      fields = [text.prefix(4), text.dropFirst(4).prefix(2), text.suffix(2)]
    }
    var month = fields.lazy.compactMap { Self.place(of: $0, in: Self.months) }.first.map { $0 + 1 }
    let digits = fields.compactMap { field -> Substring? in
      let number = ["st", "nd", "rd", "th"].contains(field.suffix(2)) ? field.dropLast(2) : field
      return [1, 2, 4].contains(number.count) && UInt(number) != nil ? number : nil
    }
    let years = digits.filter { $0.count == 4 }.compactMap { Int($0) }
    var numbers = digits.filter { $0.count < 4 }.compactMap { Int($0) }
    guard digits.count + (month == nil ? 0 : 1) == fields.count, years.count <= 1,
      month != nil || digits.count > 1, text.first != "-"
    else { throw failure(Self.advice) }
    if numbers.count > (month == nil ? 2 : 1) {
      throw failure("it is ambiguous; give the year in full, as in 2026-03-02")
    }
    if month == nil, numbers.count == 2, digits[0].count < 4 {
      // Those who write dots put the day first. With slashes, only a number above 12 tells.
      if text.contains(".") || numbers[0] > 12 {
        numbers.reverse()
      } else if numbers[1] <= 12, numbers[0] != numbers[1], !numbers.contains(0) {
        let year = years.first ?? Timestamp(calendar.now).year
        let choices = [numbers, numbers.reversed()].map {
          "\(year)-\($0[0].padded(to: 2))-\($0[1].padded(to: 2))"
        }
        throw failure("it is ambiguous; write \(choices.listed())")
      }
    }
    if month == nil { month = numbers.removeFirst() }
    return try dates(year: years.first, month: month ?? 0, day: numbers.first)
  }

  /// Without a year, it is the latest such date that has begun.
  private func dates(year: Int?, month: Int, day: Int?) throws(Failure) -> Range<Int> {
    let thisYear = Timestamp(Seconds(calendar.today) * .day, offset: 0).year
    for candidate in year.map({ [$0] }) ?? Array((thisYear - 8...thisYear).reversed()) {
      guard let first = Timestamp.day(year: candidate, month: month, day: day ?? 1),
        year != nil || first <= calendar.today
      else { continue }
      let next = Timestamp.day(year: candidate + month / 12, month: month % 12 + 1, day: 1)
      return first..<(day == nil ? next ?? first + 1 : first + 1)
    }
    throw failure("there is no such date")
  }

  /// Three letters of a name will do.
  private static func place(of word: some StringProtocol, in names: [String]) -> Int? {
    word.count >= 3 ? names.firstIndex { $0.hasPrefix(word) } : nil
  }
}
