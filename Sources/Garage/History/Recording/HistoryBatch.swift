import GarageCore
import TextKit

/// Where one config's history is.
package struct HistoryScope: Equatable, Sendable {
  /// The database's path.
  package var file: String
  /// Where release 1.1 may have left another one, to be taken in.
  package var formerFile: String?
  /// The config's path.
  package var config: String
  /// A digest of the broker's address. With the devices, it tells one house from another.
  package var broker: String?
  package var devices: [HistoryDevice]
  /// The age at which everything is dropped; nil for never.
  package var keep: Seconds?

  package init(
    file: String, formerFile: String? = nil, config: String, broker: String? = nil,
    devices: [HistoryDevice], keep: Seconds? = nil
  ) {
    self.file = file
    self.formerFile = formerFile
    self.config = config
    self.broker = broker
    self.devices = devices
    self.keep = keep
  }
}

/// What is saved in one go. Saving it twice changes nothing.
package struct HistoryBatch: Equatable, Sendable {
  /// By the device's name, the oldest first.
  package var entries: [String: [HistoryEntry]] = [:]
  package var numbers: [String: [NumberSummary]] = [:]
  package var watches: [WatchPeriod] = []
  /// Since when the batches before this one were dropped, as no disk would take them.
  package var lostSince: Seconds?
  /// The clock that all these times were read from.
  package var clock: BootClock
  /// A command's view of a state is saved only while no watcher has one.
  package var isFromWatcher: Bool
  /// Whether to sum up and drop what is old, too.
  package var tidies: Bool = false

  package init(clock: BootClock, isFromWatcher: Bool) {
    self.clock = clock
    self.isFromWatcher = isFromWatcher
  }

  package var isEmpty: Bool { entries.isEmpty && numbers.isEmpty && watches.isEmpty }
}

/// Takes batches to the disk. No call waits for it.
package protocol HistoryStore: AnyObject {
  /// Who started this process.
  var caller: Caller { get }
  func save(_ batch: HistoryBatch, in scope: HistoryScope)
  /// `done` gets whether all that was given to save is on the disk.
  func flush(done: @escaping (Bool) -> Void)
  /// `done` runs once all is saved or put by, and soon whatever the disk does.
  func finish(done: @escaping () -> Void)
}
