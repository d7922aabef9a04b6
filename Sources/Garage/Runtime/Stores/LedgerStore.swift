import GarageCore
import JSON
import SystemKit
import TextKit

/// Each relay's ledgers and their lock, so that all names for one door share them.
package final class LedgerStore {
  /// A lock is held for a few system calls, so one that is held this long has a stopped owner.
  private static let timeout: Seconds = 2

  private let folder: String
  private let broker: String
  private let files: any FileSystem
  private let scheduler: any Scheduler
  /// Each file as it was last read, since most reads find it unchanged.
  private var decoded: [String: (bytes: [UInt8], relay: RelayLedgers)] = [:]

  init(folder: String, broker: String, on system: System) {
    self.folder = folder
    self.broker = broker
    files = system.files
    scheduler = system.scheduler
  }

  package func read(_ device: Device) throws(SystemError) -> DoorLedger {
    let id = DoorID(of: device, broker: broker)
    return try ledger(of: device, id, in: load(path(of: device), device, id))
  }

  /// Changes whenever the ledger does, and costs less to get.
  func stamp(of device: Device) -> [UInt8]? {
    try? files.read(path(of: device), limit: 1 << 20)
  }

  /// Changes whenever a hold of any door does. Nil until there has been one.
  var holdStamp: FileInfo? { files.info(holdMark) }
  private var holdMark: String { "\(folder)/holds-changed" }

  /// Lets `edit` see a door's ledger, and saves what it changes under the lock. It runs twice if it
  /// changes anything, and only the second run counts.
  @discardableResult
  package func update<Outcome>(
    _ device: Device, durably: Bool = false, _ edit: (inout DoorLedger) -> Outcome
  ) throws(SystemError) -> Outcome {
    try updateRelay(of: device, durably: durably) { relay, id in
      var ledger = ledger(of: device, id, in: relay)
      let before = ledger
      defer { if ledger != before { relay.set(ledger, of: id) } }
      return edit(&ledger)
    }
  }

  /// Returns whether a close was giving its warning. It needs no payload, login or state.
  func callOffWarnings(of device: Device) -> Bool {
    (try? updateRelay(of: device) { $0.callOffWarnings(of: $1, at: scheduler.now) }) ?? false
  }

  /// A lock that shows that the close with this id is alive, while it gives its warning.
  func holdWarning(_ id: String) -> Cancellable? {
    let path = "\(folder)/.warning-\(Path.digest(of: id)).lock"
    guard let lock = try? files.lock(path, timeout: 0) else { return nil }
    return Cancellable { [files] in
      files.remove(path)
      lock.cancel()
    }
  }

  private func updateRelay<Outcome>(
    of device: Device, durably: Bool = false, _ edit: (inout RelayLedgers, DoorID) -> Outcome
  ) throws(SystemError) -> Outcome {
    let id = DoorID(of: device, broker: broker)
    let path = path(of: device)
    var relay = try load(path, device, id)
    let (seen, trial) = (relay, edit(&relay, id))
    guard relay != seen else { return trial }
    let lock = try files.lock(for: path, timeout: Self.timeout)
    defer { lock.cancel() }
    relay = try load(path, device, id)
    let (holds, outcome) = (relay.holds, edit(&relay, id))
    // Waiting for the disk could make a command late. A file that is lost in a power cut reads as
    // damaged, which is safe.
    try files.save(relay.json(coder: scheduler.coder), to: path, durably: durably)
    if relay.holds != holds { try? files.replace(holdMark, with: [], durably: false) }
    return outcome
  }

  private func load(_ path: String, _ device: Device, _ id: DoorID) throws(SystemError)
    -> RelayLedgers
  {
    var relay = RelayLedgers()
    let bytes: [UInt8]
    do { bytes = try files.read(path, limit: 1 << 20) } catch {
      if error.isMissingFile { return relay }
      throw error
    }
    if let known = decoded[path], known.bytes == bytes { return known.relay }
    let json = try? JSONValue(parsing: bytes)
    guard json?["version"]?.int ?? 0 <= RelayLedgers.version else {
      throw SystemError(code: 0, "a newer garagectl wrote it; upgrade this one")
    }
    if let whole = json.flatMap({ RelayLedgers(json: $0, coder: scheduler.coder) }) {
      decoded[path] = (bytes, whole)
      return whole
    }
    relay.set(standIn(for: path, of: device), of: id)
    return relay
  }

  private func ledger(of device: Device, _ id: DoorID, in relay: RelayLedgers) -> DoorLedger {
    relay.ledger(of: id, at: scheduler.now) {
      guard let door = device.door, let actuator = door.actuator else { return nil }
      // Format 1 has a note for each command topic, and one more for each door of a board.
      let stems = [
        savedIdentity(of: actuator.topic) ?? Path.digest(of: actuator.topic.name),
        Path.digest(of: id.relay),
      ]
      let channel = actuator.board?.key ?? device.movingPayloads.map(\.text).min() ?? ""
      let paths = (["\(stems[0])-\(Path.digest(of: channel))"] + stems).map {
        "\(folder)/\($0).json"
      }
      return paths.first { files.info($0) != nil }.map { path in
        files.json(at: path, limit: 1 << 20)
          .flatMap { DoorLedger(note: $0, of: door, coder: scheduler.coder) }
          ?? standIn(for: path, of: device)
      }
    }
  }

  private func standIn(for damaged: String, of device: Device) -> DoorLedger {
    let now = scheduler.now
    let age = abs(now.wall - (files.info(damaged)?.modified ?? now.wall))
    return DoorLedger(damagedAt: now + -age, travelTime: device.door?.travelTime ?? 0)
  }

  /// From now on, the ledger of this topic is that of the hardware that it leads to. That is saved,
  /// since a `stop` calls off a close before it connects.
  func identify(_ topic: Topic, as identity: String) throws(SystemError) {
    let name = Path.digest(of: identity)
    guard savedIdentity(of: topic) != name else { return }
    // Taking the lock makes the folder, too.
    let lock = try files.lock(for: identityPath(of: topic), timeout: 1)
    defer { lock.cancel() }
    try files.save(.string(name), to: identityPath(of: topic))
  }

  private func savedIdentity(of topic: Topic) -> String? {
    guard topic.link.has(.identifiesDoors) else { return nil }
    return files.json(at: identityPath(of: topic), limit: 100)?.string.flatMap {
      $0.allSatisfy(\.isHexDigit) ? $0 : nil
    }
  }

  private func identityPath(of topic: Topic) -> String {
    "\(folder)/\(Path.digest(of: topic.name))-identity.json"
  }

  /// What a door's relay goes by, here and on other machines.
  func relayKey(of device: Device) -> String {
    device.commandTopic.flatMap(savedIdentity)
      ?? Path.digest(of: DoorID(of: device, broker: "").relay)
  }

  /// Whether two names may stand for one door. The doors of one board are told apart.
  func isSameDoor(_ one: Device, _ other: Device) -> Bool {
    let channels = Set([one, other].compactMap { $0.door?.actuator?.board?.key })
    return relayKey(of: one) == relayKey(of: other) && channels.count < 2
  }

  private func path(of device: Device) -> String { "\(folder)/\(relayKey(of: device))-ledger.json" }
}
