import CLinux
import Glibc
import SystemKit
import TextKit

/// An outside program: run with no shell, clean signals, none of our descriptors, and a process
/// group of its own that its deadline ends.
public final class ChildProcess {
  /// From the SIGTERM at a program's time limit to the SIGKILL: enough to switch a buzzer off.
  private static let grace: Seconds = 2

  private let id: Int32
  private var registrations: [Cancellable] = []
  private var streams: [Capture] = []
  private var forcedEnding: ProgramResult.Ending?
  /// How the program itself ended, once it has.
  private var status: Int32?
  /// Set from the SIGTERM to the SIGKILL, while the program's children may still be cleaning up.
  @AutoCancel private var gracePoll: Cancellable?
  private var done: ((ProgramResult) -> Void)?

  init(_ launch: Launch, on loop: EventLoop, done: @escaping (ProgramResult) -> Void)
    throws(SystemError)
  {
    let (stdin, stdout, stderr) = try (Descriptor.pipe(), Descriptor.pipe(), Descriptor.pipe())
    // A parent that ignores this signal would have the kernel discard the exit status.
    signal(SIGCHLD, SIG_DFL)
    // A child gets neither our password nor our line to systemd.
    let hidden = ["GARAGECTL_PASSWORD", "NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"]
    let environment = ThisProcess.environment.filter { !hidden.contains($0.key) }
    id = try Self.spawn(
      launch.arguments, environment.merging(launch.variables) { $1 },
      streams: [stdin.reader, stdout.writer, stderr.writer])
    self.done = done
    registrations.append(loop.on([.childEnded]) { _ in self.reap() })
    loop.soon { self.reap() }
    if let timeout = launch.timeout {
      registrations.append(
        loop.after(timeout) {
          self.kill(as: .timedOut, with: SIGTERM)
          self.gracePoll = loop.every(0.05) { self.reap() }
        })
      registrations.append(loop.after(timeout + Self.grace) { self.kill(as: .timedOut) })
    }
    feed(Array(launch.input.utf8), to: stdin.writer, on: loop)
    capture(stdout.reader, limit: launch.outputLimit, on: loop)
    capture(stderr.reader, limit: nil, on: loop)
  }

  /// See `Processes.locate`.
  public static func locate(_ program: String) -> String? {
    let folders = (ThisProcess.variable("PATH") ?? "").split(separator: ":").map(String.init)
    return (folders + ["/usr/local/bin", "/usr/bin", "/usr/local/sbin", "/usr/sbin"])
      .map { "\($0)/\(program)" }
      .first { access($0, X_OK) == 0 && File.info($0)?.kind == .regular }
  }

  /// Kills the program and its children. `done` still runs.
  public func kill() { kill(as: .killed(signal: SIGKILL)) }

  private func kill(as ending: ProgramResult.Ending, with signal: Int32 = SIGKILL) {
    guard done != nil else { return }
    forcedEnding = forcedEnding ?? ending
    Glibc.kill(-id, signal)
    gracePoll = nil
    if status != nil { reap() }
  }

  private func reap() {
    var reaped: Int32 = 0
    if status == nil, waitpid(id, &reaped, WNOHANG) == id { status = reaped }
    guard let done, let status, gracePoll == nil || Glibc.kill(-id, 0) != 0 else { return }
    self.done = nil
    gracePoll = nil
    for registration in registrations { registration.cancel() }
    for stream in streams { stream.drain() }
    let signal = status & 0x7F
    let ending: ProgramResult.Ending =
      signal == 0 ? .exited(status >> 8 & 0xFF) : .killed(signal: signal)
    done(
      ProgramResult(
        forcedEnding ?? (streams[0].hasOverflowed ? .overflowed : ending),
        output: streams[0].bytes, errors: streams[1].bytes))
  }

  private func feed(_ input: [UInt8], to pipe: Descriptor, on loop: EventLoop) {
    pipe.setNonBlocking()
    var rest = input[...]
    weak var watcher: Cancellable?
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
    weak var watcher: Cancellable?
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
