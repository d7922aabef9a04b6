import GarageCore
import JSON
import SystemKit
import TextKit

extension Workspace {
  /// The hold that somebody has asked for on each door, as far as this machine has heard.
  package var holds: [String: Hold] {
    carryHolds().compactMapValues { $0.asked(at: system.scheduler.now) }
  }

  /// Saves and logs a hold. Returns a line for the user.
  package func hold(_ door: Device, _ term: HoldTerm, id: String, by author: String? = nil)
    throws(Failure) -> String
  {
    guard door.kind == .door else { throw door.refusal(of: "hold") }
    guard door.door?.actuator != nil else {
      throw Failure(.usage, "\(door.name) can only be watched, so no rule can move it")
    }
    carryHolds()
    let now = system.scheduler.now
    do {
      try ledgers.update(door, durably: true) { $0.holds.ask(term, id: id, at: now) }
    } catch {
      throw Failure(
        .refused, "cannot save the hold in \(paths.doors.escaped): \(Paths.explain(error))")
    }
    let standing = holds[door.name].map { "held \($0.term(at: now))" } ?? "not held"
    log.add("hold: \(door.name) is \(standing)" + (author.map { ", by \($0)" } ?? ""))
    return "\(door.name) is \(standing)"
  }

  /// Changes whenever a hold may have.
  var holdStamp: [FileInfo] {
    [ledgers.holdStamp, system.files.info(alerts.holdFile.path)].compactMap { $0 }
  }

  /// A ledger belongs to a relay at a broker, so an edit or a restore can give a door another. The
  /// config therefore keeps a copy of its doors' holds, and this brings the two in step. Returns the
  /// holds of each door that has one standing.
  @discardableResult
  func carryHolds() -> [String: Holds] {
    guard !holdStamp.isEmpty else { return [:] }
    let (file, now, coder) = (alerts.holdFile, system.scheduler.now, system.scheduler.coder)
    let doors = config.doors.filter { $0.door?.actuator != nil }
    func marks(of door: Device) -> [JSONValue] {
      let relay = ledgers.relayKey(of: door) + (door.door?.actuator?.board?.key ?? "")
      let sensor = door.sources.isEmpty ? relay : door.sourcePlaces.joined()
      return [relay, door.name.lowercased(), sensor].map { .string(Path.digest(of: $0)) }
    }
    let saved = (try? file.read())?["holds"]?["doors"]?.array ?? []
    let known = saved.isEmpty ? [] : doors.map { (door: $0, marks: marks(of: $0)) }
    var isWhole = true
    for entry in saved {
      let same = (0..<3).lazy.map { place in
        known.filter { $0.marks[place] == entry["marks"]?[place] }
      }
      for (door, _) in same.first(where: { !$0.isEmpty }) ?? [] {
        let merged: Void? = try? ledgers.update(door) { ledger in
          for hold in Holds(json: entry["holds"], coder: coder).all {
            ledger.holds.merge(hold, at: now)
          }
        }
        isWhole = isWhole && merged != nil
      }
    }
    var (standing, copies) = ([String: Holds](), [JSONValue]())
    for door in doors {
      guard let holds = try? ledgers.read(door).holds,
        holds.all.contains(where: { $0.stands(at: now) })
      else { continue }
      standing[door.name] = holds
      copies.append(["marks": .array(marks(of: door)), "holds": holds.json(coder: coder)])
    }
    if isWhole, copies.map(\.compact) != saved.map(\.compact) {
      try? file.replace(with: ["holds": ["doors": .array(copies)]])
    }
    return standing
  }
}
