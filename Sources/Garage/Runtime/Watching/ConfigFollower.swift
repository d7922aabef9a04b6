import GarageConfig
import GarageCore
import SystemKit
import TextKit

/// Notices that the config has changed, however it was saved.
///
/// It polls, since that alone sees through every way of saving: in place, by rename, behind a
/// symlink that moves, or from another machine. A change in its folder brings a poll forward.
final class ConfigFollower: Observer {
  private static let secondReadingDelay: Seconds = 0.5

  private let file: ConfigFile
  private let scheduler: any Scheduler
  private let events: EventQueue
  private let adopt: (Config, _ warnings: [String]) throws(Failure) -> Void
  private var settled: FileInfo??
  private var latest: FileInfo??
  private var watched: [String] = []
  private var lastComplaint: String?
  @AutoCancel private var polls: Cancellable?
  @AutoCancel private var folders: Cancellable?
  @AutoCancel private var secondReading: Cancellable?

  init(
    _ file: ConfigFile, on scheduler: any Scheduler, events: EventQueue,
    adopt: @escaping (Config, _ warnings: [String]) throws(Failure) -> Void
  ) {
    self.file = file
    self.scheduler = scheduler
    self.events = events
    self.adopt = adopt
    // A pipe can be read only once.
    guard file.files.info(file.path)?.kind == .regular else { return }
    polls = scheduler.every(.tick, look)
    scheduler.soon(look)
  }

  func handle(_ event: Event, at now: Instant) {}

  func stop(done: @escaping () -> Void) {
    for timer in [polls, folders, secondReading] { timer?.cancel() }
    done()
  }

  /// Takes in a change now, for what must not go by the old config.
  func catchUp() {
    guard polls?.isActive == true, latest != .some(file.files.info(file.path)) else { return }
    secondReading = nil
    look()
  }

  /// Each change is read twice. The second reading catches a write in the same clock tick, and
  /// only it may complain, since the first may have come in the middle of a save.
  private func look() {
    let info = file.files.info(file.path)
    guard settled != .some(info), secondReading?.isActive != true else { return }
    let places = [file.path, file.files.canonical(file.path)].map(Path.folder)
    if places != watched { (watched, folders) = (places, file.files.watch(places, changed: look)) }
    let isSecondReading = latest == .some(info)
    (latest, settled) = (.some(info), isSecondReading ? .some(info) : nil)
    if !isSecondReading { secondReading = scheduler.after(Self.secondReadingDelay, look) }
    do {
      let (config, warnings) = try file.load()
      try adopt(config, warnings)
      lastComplaint = nil
    } catch {
      guard isSecondReading, error.message != lastComplaint else { return }
      lastComplaint = error.message
      events.post([.warning("\(error.message) (going on with the last good config)")])
    }
  }

}
