import TextKit

extension Condition {
  package static let grammar: String =
    "NAME STATE, NAME not STATE, NAME above N or NAME below N, which may end in `for D`"
  private static let mostWords = 40

  /// Reads a condition. A pattern gives one for each device that `find` returns for it.
  package static func parse(
    _ text: String, find: (String) -> [Device], unknown: (String) -> Failure
  ) throws(Failure) -> [Condition] {
    var words = text.split(whereSeparator: \.isWhitespace).map(String.init)
    guard (2...mostWords).contains(words.count) else {
      throw Failure(.usage, "\(text.quoted) is no condition; write \(grammar)")
    }
    var duration: Seconds?
    if let place = words.lastIndex(where: { $0.lowercased() == "for" }), place >= 2 {
      let time = words[(place + 1)...].joined(separator: " ")
      guard let length = Seconds(duration: time) else {
        throw Failure(.usage, "a condition cannot last \(time.quoted); \(Seconds.durationAdvice)")
      }
      (duration, words) = (length, Array(words[..<place]))
    }
    // A name may have spaces, so the longest that fits is meant. A pattern is one word.
    for length in (1..<words.count).reversed() {
      let name = words[..<length].joined(separator: " ")
      let devices = find(name).filter { length == 1 || $0.name.lowercased() == name.lowercased() }
      guard !devices.isEmpty else { continue }
      var conditions: [Condition] = []
      for device in devices {
        conditions.append(
          try Condition(device, try test(words[length...], of: device), for: duration))
      }
      return conditions
    }
    throw unknown(words[0])
  }

  private static func test(_ words: ArraySlice<String>, of device: Device) throws(Failure) -> Test {
    let (first, rest) = (words.first?.lowercased(), words.dropFirst().joined(separator: " "))
    switch first {
    case "above", "below":
      guard let limit = Double(decimal: rest) else {
        throw Failure(.usage, "\(first ?? "") needs a number, such as -12.5, not \(rest.quoted)")
      }
      return first == "above" ? .above(limit) : .below(limit)
    case "not" where !rest.isEmpty:
      let word = try StateWord(rest, of: device)
      // Taken for a sensor's text, a comparison or a list would make it true for ever.
      let parts = words.dropFirst().map { $0.lowercased() }
      let isPhrase =
        ["above", "below"].contains(parts[0]) || rest.prefix(1).contains(where: "<>=".contains)
        || parts.dropFirst().contains { $0 == "and" || $0 == "or" }
      guard !isPhrase || device.sensor?.words.entries.map(\.meaning).contains(word.text) == true
      else {
        throw Failure(
          .usage,
          "`not` takes one state, not \(rest.quoted); for a number write `above N` or `below N`")
      }
      return .not(word)
    case "is" where !rest.isEmpty: return try test(words.dropFirst(), of: device)
    default: return .state(try StateWord(words.joined(separator: " "), of: device))
    }
  }
}
