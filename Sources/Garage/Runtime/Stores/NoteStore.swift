import GarageCore
import JSON
import SystemKit
import TextKit

/// Each door's lock and note, by its command topic, so that two names for one door share them.
/// Doors on one board share the lock, and each has a note of its own beside that of the topic.
package struct NoteStore {
  /// A lock is held for a few system calls, so one that is held this long has a stopped owner.
  private static let timeout: Seconds = 2

  private let folder: String
  private let files: any FileSystem
  private let scheduler: any Scheduler

  init(folder: String, on system: System) {
    self.folder = folder
    files = system.files
    scheduler = system.scheduler
  }

  package func read(_ door: Door) throws(SystemError) -> DoorNote {
    let shared = try read(path(of: door), of: door) ?? DoorNote()
    guard let own = ownPath(of: door) else { return shared }
    return DoorNote(own: try read(own, of: door), shared: shared)
  }

  private func read(_ path: String, of door: Door) throws(SystemError) -> DoorNote? {
    let bytes: [UInt8]
    do {
      bytes = try files.read(path, limit: 1 << 20)
    } catch {
      if error.isMissingFile { return nil }
      throw error
    }
    if let json = try? JSONValue(parsing: bytes),
      let note = DoorNote(json: json, coder: scheduler.coder)
    {
      return note
    }
    let now = scheduler.now
    let age = abs(now.wall - (files.info(path)?.modified ?? now.wall))
    return DoorNote(damagedAt: now + -age, travelTime: door.travelTime)
  }

  /// Lets `edit` see the note, and saves what it changes under the door's lock.
  /// It runs twice if it changes anything, and only the second run counts.
  package func update(_ door: Door, _ edit: (inout DoorNote) -> Void) throws(SystemError) {
    let seen = try read(door)
    var trial = seen
    edit(&trial)
    guard trial != seen else { return }
    let lock = try lock(door)
    defer { lock.cancel() }
    var note = try read(door)
    edit(&note)
    try write(note, of: door)
  }

  /// Returns whether a close was giving its warning. It needs no payload, login or state.
  func callOffWarnings(of door: Door) -> Bool {
    var whole = door
    whole.actuator?.board = nil
    var hasCalledOff = false
    for noted in door.actuator == nil ? [] : whole == door ? [door] : [door, whole] {
      try? update(noted) { hasCalledOff = $0.callOffWarnings(at: scheduler.now) || hasCalledOff }
    }
    return hasCalledOff
  }

  func lock(_ door: Door) throws(SystemError) -> Cancellable {
    try files.lock(for: path(of: door), timeout: Self.timeout)
  }

  /// It does not wait for the disk, which could make a command late. A note lost in a power cut
  /// reads as damaged, which is safe.
  func write(_ note: DoorNote, of door: Door) throws(SystemError) {
    if ownPath(of: door) != nil {
      let shared = try read(path(of: door), of: door) ?? DoorNote()
      var covering = shared
      covering.cover(note, at: scheduler.now)
      if covering != shared {
        try files.save(covering.json(coder: scheduler.coder), to: path(of: door))
      }
    }
    try files.save(note.json(coder: scheduler.coder), to: ownPath(of: door) ?? path(of: door))
  }

  private func ownPath(of door: Door) -> String? {
    guard let actuator = door.actuator, let board = actuator.board else { return nil }
    return "\(folder)/\(Path.digest(of: actuator.topic.name))-\(Path.digest(of: board.key)).json"
  }

  /// From now on, the lock and note of this topic are those of the hardware that it leads to. That
  /// is saved, since a `stop` calls off a close before it connects.
  func identify(_ topic: Topic, as identity: String) throws(SystemError) {
    let name = Path.digest(of: identity)
    guard savedIdentity(of: topic) != name else { return }
    // Taking the lock makes the folder, too.
    let lock = try files.lock(for: identityPath(of: topic), timeout: 1)
    defer { lock.cancel() }
    try files.save(.string(name), to: identityPath(of: topic))
  }

  private func savedIdentity(of topic: Topic) -> String? {
    guard topic.link.has(.identifiesDoors),
      let bytes = try? files.read(identityPath(of: topic), limit: 100)
    else { return nil }
    return (try? JSONValue(parsing: bytes))?.string.flatMap {
      $0.allSatisfy(\.isHexDigit) ? $0 : nil
    }
  }

  private func identityPath(of topic: Topic) -> String {
    "\(folder)/\(Path.digest(of: topic.name))-identity.json"
  }

  private func path(of door: Door) -> String {
    let topic = door.actuator?.topic ?? Topic("")
    return "\(folder)/\(savedIdentity(of: topic) ?? Path.digest(of: topic.name)).json"
  }
}
