import JSON
import TextKit

// A value with one word or code for each end, and perhaps one for each direction.
extension Trace {
  /// Nil if the value is no such thing.
  var wordProposals: [Proposal]? {
    guard let shut = closed.last, let raised = open.last, shut != raised,
      closed.allSatisfy({ $0 == shut }), open.allSatisfy({ $0 == raised }), idle.count <= 2,
      moves.allSatisfy({ $0.changes.count <= 6 }), !names.contains(where: isPositionName)
    else { return nil }
    func between(opening: Bool) -> [String] {
      var seen: Set = [shut, raised]
      return moves.filter { $0.isOpening == opening }.flatMap(\.changes).map(\.text)
        .filter { seen.insert($0).inserted }
    }
    let (up, down) = (between(opening: true), between(opening: false))
    let all = [shut, raised] + up + down
    let isNumeric = all.allSatisfy { Double(decimal: $0) != nil }
    guard all.allSatisfy(isWordOrCode) || isPairOfCodes,
      max(up.count, down.count) <= (isNumeric ? 1 : 2)
    else { return nil }
    // Somebody's OPEN and CLOSE, on a topic whose name does not give them away.
    if shut.lowercased() == "close", !isRetained, up.isEmpty { return [] }

    var keys: JSONValue = ["state_topic": .string(topic)]
    keys["json_path"] = jsonPath
    // A word that serves both directions does not say where the door is.
    let states = [
      ("closed", [shut]), ("open", [raised]), ("opening", up.filter { !down.contains($0) }),
      ("closing", down.filter { !up.contains($0) }), ("unknown", up.filter(down.contains)),
    ].filter { !$0.1.isEmpty }
    for (state, words) in states where words.map({ $0.lowercased() }) != [state] {
      keys["state_\(state)"] =
        words.count == 1 ? .string(words[0]) : .array(words.map { .string($0) })
    }
    let meanings = states.map { "\($1.map(\.quoted).listed()) is \($0)" }.joined(separator: ", ")
    var proposal = Proposal(
      summary: "\(label): \(meanings)", keys: keys, traces: [self], score: score(shut, raised))
    guard up.isEmpty, down.isEmpty else {
      proposal.score += 4
      proposal.travel = moves.map { $0.arrival - $0.departure }.max().flatMap { $0 >= 1 ? $0 : nil }
      return [proposal]
    }
    return switchProposals(asBottom: proposal)
  }

  private func isPositionName(_ name: String) -> Bool {
    Names.position.contains(name) && Double(decimal: open[0]).map { $0 == 0 || $0 >= 99 } == true
      && Double(decimal: closed[0]).map { $0 == 0 || $0 >= 99 } == true
  }

  /// A measurement may repeat itself by chance, and must not be matched digit for digit. Codes are
  /// small, or near the top of a byte, or as long as a radio's.
  private func isWordOrCode(_ text: String) -> Bool {
    guard Double(decimal: text) != nil else {
      return hasReturned || !(text.contains(":") && text.count(where: \.isNumber) >= 4)
    }
    return Int(text).map { (-1...9) ~= $0 || (250...255) ~= $0 || ($0 > 99_999 && hasReturned) }
      ?? false
  }

  /// Z-Wave's tilt sensors say 22 and 23.
  private var isPairOfCodes: Bool {
    guard let low = Int16(closed[0]), let high = Int16(open[0]) else { return false }
    return hasReturned && abs(Int(high) - Int(low)) == 1
      && moves.allSatisfy { $0.changes.count == 1 }
  }

  private func score(_ shut: String, _ raised: String) -> Int {
    let (shut, raised) = (shut.lowercased(), raised.lowercased())
    // Another door, which did the opposite.
    if Names.open.contains(shut) && Names.closed.contains(raised) { return -5 }
    let bounces = moves.map { $0.changes.count - Set($0.changes.map(\.text)).count }.reduce(0, +)
    let look =
      Names.closed.contains(shut) && Names.open.contains(raised)
      ? 3 : Names.binary.isSuperset(of: [shut, raised]) ? 1 : 0
    return look - bounces
  }

  /// A switch at the bottom changes as the door sets off to open, and as it arrives when closing.
  /// One at the top does the reverse. Where the times do not tell, both are proposed.
  private func switchProposals(asBottom proposal: Proposal) -> [Proposal] {
    func lead(opening: Bool) -> Seconds {
      moves.filter { $0.isOpening == opening }.map { max(0, $0.end - $0.arrival) }.min() ?? 0
    }
    let (early, late) = (lead(opening: true), lead(opening: false))
    var keys: JSONValue = [:]
    keys["open_sensor"] = endSwitch(atTop: true)
    var top = Proposal(
      summary: "\(label): a switch at the top, \(open[0].quoted) when fully open", keys: keys,
      notes: ["With no switch at the bottom, `closed` is only assumed."], traces: [self],
      score: proposal.score, travel: late >= 2 ? late : nil, seesOpeningLate: true)
    var bottom = proposal
    (bottom.travel, bottom.seesOpeningLate) = (early >= 2 ? early : nil, false)
    if early >= 2 * late + 1 { return [bottom] }
    if late >= 2 * early + 1 { return [top] }
    top.score -= 1
    bottom.notes.append("This takes the switch to be at the bottom, which its times did not show.")
    return [bottom, top]
  }

  fileprivate func endSwitch(atTop: Bool) -> JSONValue {
    var keys: JSONValue = ["topic": .string(topic)]
    keys["json_path"] = jsonPath
    let (on, off) = atTop ? (open[0], closed[0]) : (closed[0], open[0])
    return keys.adding(["payload_on": .string(on), "payload_off": .string(off)])
  }
}

extension Proposal {
  /// Two switches, if this one always let go before the other closed, and the reverse.
  func paired(withTop other: Proposal) -> Proposal? {
    guard seesOpeningLate == false, other.seesOpeningLate == true else { return nil }
    let (bottom, top) = (traces[0], other.traces[0])
    let times = zip(bottom.moves, top.moves).map {
      $0.isOpening ? $1.arrival - $0.departure : $0.arrival - $1.departure
    }
    guard let shortest = times.min(), let longest = times.max(), shortest >= 1,
      shortest >= longest / 2
    else { return nil }
    return Proposal(
      summary: "two end switches: \(bottom.label) is \(bottom.closed[0].quoted) when closed, and "
        + "\(top.label) is \(top.open[0].quoted) when open",
      keys: [
        "closed_sensor": bottom.endSwitch(atTop: false), "open_sensor": top.endSwitch(atTop: true),
      ], traces: [bottom, top], score: min(score, other.score) + 1, travel: longest)
  }
}
