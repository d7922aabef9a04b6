import GarageConfig
import GarageCore
import Platform
import TextKit

/// Notices that the config has changed, however it was saved.
///
/// It polls, since that alone sees through every way of saving: in place, by rename, behind a
/// symlink that moves, or from another machine. News of its folder brings a poll forward.
final class ConfigFollower {
  private static let secondReadingDelay: Seconds = 0.5

  private let file: ConfigFile
  private let loop: EventLoop
  private let adopt: (Config, _ warnings: [String]) throws(Failure) -> Void
  private let warn: (String) -> Void
  private var settled: File.Info??
  private var latest: File.Info??
  private var lastComplaint: String?
  private var folders: FolderWatch?
  private var awaitsSecondReading = false

  @discardableResult
  init(
    _ file: ConfigFile, on loop: EventLoop,
    adopt: @escaping (Config, _ warnings: [String]) throws(Failure) -> Void,
    warn: @escaping (String) -> Void
  ) {
    self.file = file
    self.loop = loop
    self.adopt = adopt
    self.warn = warn
    // A pipe can be read only once.
    guard File.info(file.path)?.isRegular == true else { return }
    folders = FolderWatch(on: loop) { self.look() }
    loop.every(EventLoop.tick) { self.look() }
    loop.soon { self.look() }
  }

  /// Each change is read twice. The second reading catches a write in the same clock tick, and
  /// only it may complain, since the first may have come in the middle of a save.
  private func look() {
    let info = File.info(file.path)
    guard settled != .some(info), !awaitsSecondReading else { return }
    for path in [file.path, Path.canonical(file.path)] { folders?.add(Path.folder(of: path)) }
    let isSecondReading = latest == .some(info)
    (latest, settled) = (.some(info), isSecondReading ? .some(info) : nil)
    if !isSecondReading { readAgainSoon() }
    do {
      let (config, warnings) = try file.load()
      try adopt(config, warnings)
      lastComplaint = nil
    } catch {
      guard isSecondReading, error.message != lastComplaint else { return }
      lastComplaint = error.message
      warn("\(error.message) (going on with the last good config)")
    }
  }

  private func readAgainSoon() {
    awaitsSecondReading = true
    loop.after(Self.secondReadingDelay) { [self] in
      awaitsSecondReading = false
      look()
    }
  }
}
