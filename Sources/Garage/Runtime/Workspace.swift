import GarageConfig
import GarageCore
import GarageViews
import Platform
import TextKit

/// A command's surroundings: its loop, its config, the user's files and a way to speak up.
package final class Workspace {
  package let loop: EventLoop
  package let file: ConfigFile
  package var config: Config {
    didSet {
      guard config.stateFolder != oldValue.stateFolder else { return }
      paths = Paths(stateFolder: config.stateFolder.map(file.resolve))
      readings = ReadingStore(workspace: self)
    }
  }
  package private(set) var paths: Paths
  /// Shows a warning. A view that owns the screen replaces this.
  package var warn: (String) -> Void = { Console.errors.line("garagectl: warning: " + $0) }
  /// Shows a step or a message; nil without `--verbose`.
  package var trace: ((String) -> Void)?

  package var log: LogFile { LogFile(path: paths.log, onFailure: warnOfStateFolder) }
  package private(set) lazy var readings: ReadingStore = ReadingStore(workspace: self)
  package var notes: NoteStore { NoteStore(folder: paths.notes) }
  /// Whether this process exists to move a door. Rate limits keep some room for those.
  package var isCommanding: Bool = false
  private(set) lazy var allowances: AllowanceStore = AllowanceStore(workspace: self)
  package private(set) lazy var userCheckGate: UserCheckGate = UserCheckGate(workspace: self)
  /// Each question to an agent is a curl, and many agents must not use up the machine.
  private(set) lazy var agentQuestions: ConcurrencyLimiter = ConcurrencyLimiter(width: 16)
  private var hasWarnedOfStateFolder = false

  package init(_ config: Config, from file: ConfigFile, loop: EventLoop) {
    self.config = config
    self.file = file
    self.loop = loop
    paths = Paths(stateFolder: config.stateFolder.map(file.resolve))
  }

  /// What a link leads to, for messages and for the keys of saved readings. It holds no secret.
  package func name(of link: LinkID) -> String {
    switch link {
    case .broker: config.broker?.url.description ?? "the broker"
    case .bricklet(let bricklet): bricklet.description
    case .agent(let agent): agent.description
    }
  }

  /// Makes one connection of a link.
  func makeLink(_ link: LinkID) throws(Failure) -> any Link {
    switch link {
    case .broker:
      guard let broker = config.broker else {
        throw Failure(
          .usage, "the config has no broker; set one with `garagectl broker mqtt://HOST`")
      }
      if broker.service == .adafruit {
        return AdafruitLink(to: broker, as: config.account, workspace: self)
      }
      return BrokerLink(to: broker, as: config.account, workspace: self)
    case .bricklet(let bricklet): return TinkerforgeLink(to: bricklet, workspace: self)
    case .agent(let agent): return try AgentLink(to: agent, workspace: self)
    }
  }

  /// A full or read-only folder costs one warning, however many files it fails.
  func warnOfStateFolder(_ error: SystemError) {
    guard !hasWarnedOfStateFolder else { return }
    hasWarnedOfStateFolder = true
    warn("cannot save readings or the log in \(paths.state.escaped): \(error)")
  }
}

extension Instant {
  package static var now: Instant { Instant(uptime: Clock.uptime, wall: Clock.wall) }
}

extension InstantCoder {
  package static var now: InstantCoder { InstantCoder(boot: Clock.bootID, now: .now) }
}

extension TimeFormatter {
  package static var current: TimeFormatter {
    TimeFormatter(now: .now, zoneOffset: Clock.zoneOffset(at:))
  }
}
