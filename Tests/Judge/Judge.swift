/// Holds a record against the true doors, and then against what could have been known of them. This
/// target depends on nothing, so the judge cannot inherit a mistake from the product.
package struct Judge {
  let record: Record
  /// Each door's words, the oldest first.
  let words: [[Word]]
  /// The same, by aspect.
  private let aspects: [[Meaning.Aspect: [Word]]]
  /// Each door's watchers.
  let watchers: [[Int]]
  var verdict = Verdict()

  package static func verdict(on record: Record) -> Verdict {
    var judge = Judge(record)
    for index in record.presses.indices { judge.judgePress(index) }
    for index in record.commands.indices { judge.judgeOutcome(index) }
    for answer in record.answers { judge.judge(answer) }
    judge.judgeHub()
    for blank in record.blanks { judge.judgeBlank(blank) }
    for door in record.doors.indices { judge.judgeAlerts(of: door) }
    return judge.verdict
  }

  private init(_ record: Record) {
    self.record = record
    words = record.doors.indices.map { door in record.words.filter { $0.door == door } }
    aspects = words.map { Dictionary(grouping: $0, by: \.meaning.aspect) }
    watchers = record.doors.indices.map { door in
      record.processes.indices.filter { record.processes[$0].watched.contains(door) }
    }
  }

  /// The words of one aspect that had reached the broker by `time`.
  func words(_ aspect: Meaning.Aspect, of door: Int, until time: Time) -> ArraySlice<Word> {
    let all = aspects[door][aspect] ?? []
    var (low, high) = (0, all.count)
    while low < high {
      let middle = (low + high) / 2
      if all[middle].time <= time { low = middle + 1 } else { high = middle }
    }
    return all[..<low]
  }

  func lastWord(_ aspect: Meaning.Aspect, of door: Int, at time: Time) -> Word? {
    words(aspect, of: door, until: time).last
  }

  func command(behind press: Press) -> Command? { press.command.map { record.commands[$0] } }

  /// Finds `fault` if the evidence refutes what was done, and counts an excuse.
  mutating func hold(
    _ standing: Standing, as fault: Fault, _ answer: Answer, _ text: @autoclosure () -> String
  ) {
    switch standing {
    case .refuted(let reason): find(fault, answer, "\(text()), though \(reason)")
    case .excused(let excuse): verdict.excuse(excuse)
    case .upheld: break
    }
  }

  mutating func find(_ fault: Fault, _ answer: Answer, _ text: String) {
    let name = record.doors[answer.door].name
    verdict.find(fault, at: answer.time, "\(name): #\(answer.process) \(text)")
  }
}

extension Time {
  /// To the millisecond.
  package var clock: String { "\((self * 1000).rounded() / 1000)" }
}
