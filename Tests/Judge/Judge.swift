/// Holds a record against the promises of the manual. This target depends on nothing, so the judge
/// cannot inherit a mistake from the product.
package struct Judge {
  let record: Record
  /// Each door's words, the oldest first.
  let words: [[Word]]
  /// Each door's watchers.
  let watchers: [[Int]]
  var verdict = Verdict()

  package static func verdict(on record: Record) -> Verdict {
    var judge = Judge(record)
    for index in record.presses.indices { judge.judgePress(index) }
    for index in record.commands.indices { judge.judgeOutcome(index) }
    for answer in record.answers { judge.judge(answer) }
    for door in record.doors.indices { judge.judgeAlerts(of: door) }
    return judge.verdict
  }

  private init(_ record: Record) {
    self.record = record
    words = record.doors.indices.map { door in record.words.filter { $0.door == door } }
    watchers = record.doors.indices.map { door in
      record.processes.indices.filter { record.processes[$0].watched.contains(door) }
    }
  }

  private mutating func judge(_ answer: Answer) {
    if hasExpired(answer) {
      return find(.staleAnswer, answer, "says \(answer.state) of a door that has long been silent")
    }
    hold(answer, as: .staleAnswer, "says \(answer.state)")
  }

  /// Finds `fault` if the process could have known that the answer was wrong.
  mutating func hold(_ answer: Answer, as fault: Fault, _ text: @autoclosure () -> String) {
    switch standing(of: answer) {
    case .refuted(let reason): find(fault, answer, "\(text()), though \(reason)")
    case .excused(let excuse): verdict.excuse(excuse)
    case .upheld: if !wasTrue(answer) { verdict.excuse(.untold) }
    }
  }

  mutating func find(_ fault: Fault, _ answer: Answer, _ text: String) {
    let name = record.doors[answer.door].name
    verdict.find(fault, at: answer.time, "\(name): #\(answer.process) \(text)")
  }

  private func wasTrue(_ answer: Answer) -> Bool {
    let door = record.doors[answer.door]
    var claim = answer.state
    if door.hasOneSwitch, claim.contains(.open) { claim.formUnion([.moving, .stopped]) }
    return claim.contains(door.truth(at: answer.horizon).state)
      || door.truth.contains {
        $0.time > answer.horizon && $0.time <= answer.time && claim.contains($0.state)
      }
  }

  /// Whether a watcher shows a state that it has had for longer than `expire_after`.
  private func hasExpired(_ answer: Answer) -> Bool {
    let (expiry, process) = (record.doors[answer.door].expiry, record.processes[answer.process])
    guard expiry < .infinity, process.isWatcher,
      let word = lastWord(.state, of: answer.door, at: answer.time),
      let heard = word.hearings.first(where: { $0.process == answer.process })
    else { return false }
    return answer.time > heard.time + expiry + 1
      && !process.had([.suspended], from: heard.time, to: answer.time)
      && !record.storeLosses.contains { $0 > word.time }
  }
}

extension Time {
  /// To the millisecond.
  package var clock: String { "\((self * 1000).rounded() / 1000)" }
}
