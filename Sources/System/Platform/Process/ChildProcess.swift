import CLinux
import Glibc
import TextKit

/// An outside program: run with no shell, clean signals, none of our descriptors, and a process
/// group of its own that its deadline kills.
public final class ChildProcess {
  public enum Ending: Equatable, Sendable {
    case exited(Int32)
    case killed(signal: Int32)
    case timedOut
    /// It wrote more than its `outputLimit`.
    case overflowed
  }

  public struct Result: Sendable {
    public let ending: Ending
    public let output: [UInt8]
    public let errors: [UInt8]

    /// What went wrong, in words that follow the program's name; nil after a success.
    public var failure: String? {
      switch ending {
      case .exited(0): nil
      case .exited(let code): "exited with code \(code)"
      case .killed(let signal): "was ended by signal \(signal)"
      case .timedOut: "did not finish in time"
      case .overflowed: "wrote too much"
      }
    }

    /// The last line of its errors after a colon, or nothing.
    public var lastWords: String {
      let lines = String(decoding: errors, as: UTF8.self).split(whereSeparator: \.isNewline)
      return lines.last.map { ": " + $0.trimmed().clipped(to: 200).escaped } ?? ""
    }
  }

  public let id: Int32
  private var registrations: [EventLoop.Registration] = []
  private var streams: [Capture] = []
  private var forcedEnding: Ending?
  private var done: ((Result) -> Void)?

  /// Starts `arguments`, searching `PATH`. Secrets belong in `input`, since others can read argv.
  /// Output past `outputLimit` kills the program; with nil, all past the first 4 KiB is dropped.
  @discardableResult
  public init(
    _ arguments: [String], environment: [String: String] = ChildProcess.inheritedEnvironment,
    input: [UInt8] = [], timeout: Seconds?, outputLimit: Int? = nil, on loop: EventLoop,
    done: @escaping (Result) -> Void
  ) throws(SystemError) {
    let (stdin, stdout, stderr) = try (Descriptor.pipe(), Descriptor.pipe(), Descriptor.pipe())
    // A parent that ignores this signal would have the kernel discard the exit status.
    signal(SIGCHLD, SIG_DFL)
    id = try Self.spawn(
      arguments, environment, streams: [stdin.reader, stdout.writer, stderr.writer])
    self.done = done
    registrations.append(loop.on([.childEnded]) { _ in self.reap() })
    loop.soon { self.reap() }
    if let timeout { registrations.append(loop.after(timeout) { self.kill(as: .timedOut) }) }
    feed(input, to: stdin.writer, on: loop)
    capture(stdout.reader, limit: outputLimit, on: loop)
    capture(stderr.reader, limit: nil, on: loop)
  }

  /// Our environment, without our password or our line to systemd.
  public static var inheritedEnvironment: [String: String] {
    let hidden = ["GARAGECTL_PASSWORD", "NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"]
    return ThisProcess.environment.filter { !hidden.contains($0.key) }
  }

  /// Where a program is installed, looking also in the folders that cron's `PATH` lacks.
  public static func locate(_ program: String) -> String? {
    let folders = (ThisProcess.variable("PATH") ?? "").split(separator: ":").map(String.init)
    return (folders + ["/usr/local/bin", "/usr/bin", "/usr/local/sbin", "/usr/sbin"])
      .map { "\($0)/\(program)" }
      .first { access($0, X_OK) == 0 && File.info($0)?.isFolder == false }
  }

  /// Kills the program and its children. `done` still runs.
  public func kill() { kill(as: .killed(signal: SIGKILL)) }

  private func kill(as ending: Ending) {
    guard done != nil, forcedEnding == nil else { return }
    forcedEnding = ending
    Glibc.kill(-id, SIGKILL)
  }

  private func reap() {
    var status: Int32 = 0
    guard let done, waitpid(id, &status, WNOHANG) == id else { return }
    self.done = nil
    for registration in registrations { registration.cancel() }
    for stream in streams { stream.drain() }
    let signal = status & 0x7F
    let ending: Ending = signal == 0 ? .exited(status >> 8 & 0xFF) : .killed(signal: signal)
    done(
      Result(
        ending: forcedEnding ?? (streams[0].hasOverflowed ? .overflowed : ending),
        output: streams[0].bytes, errors: streams[1].bytes))
  }

  private func feed(_ input: [UInt8], to pipe: Descriptor, on loop: EventLoop) {
    pipe.setNonBlocking()
    var rest = input[...]
    weak var watcher: EventLoop.Registration?
    let interest = { EventLoop.Readiness.writable }
    let registration = loop.watch(pipe.number, for: interest) { _ in
      rest = rest.dropFirst((try? pipe.writeSome(rest)) ?? rest.count)
      if rest.isEmpty { watcher?.cancel() }
    }
    watcher = registration
    registrations.append(registration)
  }

  private func capture(_ pipe: Descriptor, limit: Int?, on loop: EventLoop) {
    let stream = Capture(pipe, limit: limit)
    weak var watcher: EventLoop.Registration?
    let registration = loop.watch(pipe.number) { _ in
      if stream.drain() { watcher?.cancel() }
      if stream.hasOverflowed { self.kill(as: .overflowed) }
    }
    watcher = registration
    registrations.append(registration)
    streams.append(stream)
  }

  private static func spawn(
    _ arguments: [String], _ environment: [String: String], streams: [Descriptor]
  ) throws(SystemError) -> Int32 {
    guard let program = arguments.first else { throw SystemError(ENOENT) }
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    for (target, stream) in streams.enumerated() {
      posix_spawn_file_actions_adddup2(&actions, stream.number, Int32(target))
    }
    // libmosquitto's sockets lack close-on-exec, and a child must not keep a connection alive.
    posix_spawn_file_actions_addclosefrom_np(&actions, 3)

    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var none = sigset_t()
    var all = sigset_t()
    sigfillset(&all)
    posix_spawnattr_setsigmask(&attributes, &none)
    posix_spawnattr_setsigdefault(&attributes, &all)
    let flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
    posix_spawnattr_setflags(&attributes, Int16(flags))

    let argv = arguments.map { strdup($0) } + [nil]
    let envp = environment.map { strdup("\($0)=\($1)") } + [nil]
    defer { for text in argv + envp { free(text) } }
    var id: pid_t = 0
    let code = withExtendedLifetime(streams) {
      posix_spawnp(&id, program, &actions, &attributes, argv, envp)
    }
    guard code == 0 else { throw SystemError(code) }
    return id
  }
}

/// What a child has written to one pipe.
private final class Capture {
  private let pipe: Descriptor
  private let limit: Int?
  private(set) var bytes: [UInt8] = []
  private(set) var hasOverflowed = false

  init(_ pipe: Descriptor, limit: Int?) {
    pipe.setNonBlocking()
    self.pipe = pipe
    self.limit = limit
  }

  /// Takes what the pipe holds now. Returns true at its end.
  @discardableResult
  func drain() -> Bool {
    guard let chunk = try? pipe.readSome() else { return false }
    if let limit, bytes.count + chunk.count > limit { hasOverflowed = true }
    bytes += chunk.prefix((limit ?? 4096) - bytes.count)
    return chunk.isEmpty
  }
}
