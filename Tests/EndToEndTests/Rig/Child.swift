import CLinux
import Foundation

/// A running program whose output is recorded. It is killed, with its children, when the test ends.
final class Child: Sendable, CustomStringConvertible {
  /// A pseudo-terminal for all three streams. What it shows is then in `output`.
  struct Terminal {
    var columns: UInt16 = 80
    var rows: UInt16 = 24
  }

  let id: pid_t
  /// The far side of the program's terminal or standard input.
  let keyboard: Int32
  private let command: String
  private let started = now
  private let streams = [Recording(), Recording()]
  private let ending = Shared<(code: Int32, time: Double)?>(nil)

  /// Without a `terminal`, standard input holds `input` (up to 64 KiB) and then ends.
  init(
    _ arguments: [String], environment: [String: String] = ProcessInfo.processInfo.environment,
    folder: String? = nil, input: String = "", terminal: Terminal? = nil
  ) throws {
    command = arguments.joined(separator: " ")
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    var theirs: [Int32] = []
    defer { for descriptor in theirs { close(descriptor) } }
    var ours: [Int32] = []
    if let terminal {
      var (near, far): (Int32, Int32) = (-1, -1)
      var size = winsize(
        ws_row: terminal.rows, ws_col: terminal.columns, ws_xpixel: 0, ws_ypixel: 0)
      var name = [CChar](repeating: 0, count: 128)
      guard openpty(&near, &far, &name, nil, &size) == 0 else { throw RigError.system("openpty") }
      // Opened by the leader of a new session, it becomes the controlling terminal.
      posix_spawn_file_actions_addopen(&actions, 0, name, O_RDWR, 0)
      for stream in Int32(1)...2 { posix_spawn_file_actions_adddup2(&actions, 0, stream) }
      (keyboard, ours, theirs) = (near, [dup(near)], [far])
    } else {
      let pipes = try [Self.pipe(), Self.pipe(), Self.pipe()]
      _ = write(pipes[0][1], input, input.utf8.count)
      (keyboard, ours) = (-1, [pipes[1][0], pipes[2][0]])
      theirs = [pipes[0][0], pipes[1][1], pipes[2][1], pipes[0][1]]
      for stream in 0...2 {
        posix_spawn_file_actions_adddup2(&actions, theirs[stream], Int32(stream))
      }
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, 3)
    // setpriv has the kernel end the program even if the tests themselves are killed.
    let prefix =
      ["/usr/bin/setpriv", "--pdeathsig", "KILL"] + (folder.map { ["env", "-C", $0] } ?? [])
    id = try Self.spawn(prefix + arguments, environment, &actions)
    for (stream, descriptor) in zip(streams, ours) { stream.record(descriptor) }
    Thread.detachNewThread { self.awaitEnd() }
    try Scene.atEnd { self.destroy() }
  }

  var outputBytes: [UInt8] { streams[0].bytes.value }
  var output: String { String(decoding: outputBytes, as: UTF8.self) }
  var errors: String { String(decoding: streams[1].bytes.value, as: UTF8.self) }
  var isRunning: Bool { ending.value == nil }
  /// As a shell gives it: 128 + n after signal n.
  var exitCode: Int32? { ending.value?.code }
  /// How long it ran, or has run so far.
  var duration: Double { (ending.value?.time ?? now) - started }

  /// The seconds for which it has kept a processor busy.
  var processorTime: Double {
    get throws {
      let fields = try Self.run(["cat", "/proc/\(id)/stat"]).split(separator: " ")
      return fields[13...14].compactMap { Double($0) }.reduce(0, +) / 100
    }
  }

  var description: String {
    let state = exitCode.map { "exited \($0)" } ?? "is running"
    return
      "`\(command)` \(state)\n-- output\n\(output.suffix(3000))-- errors\n\(errors.suffix(3000))"
  }

  /// Waits for the end and for all output.
  @discardableResult
  func wait(timeout: Double = 60) throws -> Int32 {
    let code = try waitFor("the end: \(self)", timeout: timeout) { exitCode }
    try waitUntil("the output to close: \(self)") { !streams.contains { $0.isOpen.value } }
    return code
  }

  /// Waits until either stream has shown `text`.
  func expect(text: String) throws {
    try waitUntil("\"\(text)\": \(self)") {
      let wasOver = !isRunning && !streams.contains { $0.isOpen.value }
      if output.contains(text) || errors.contains(text) { return true }
      if wasOver { throw RigError("\"\(text)\" never came: \(self)") }
      return false
    }
  }

  func signal(_ number: Int32) { kill(id, number) }

  /// Types on the terminal.
  func type(_ keys: String) { _ = write(keyboard, keys, keys.utf8.count) }

  func resize(columns: UInt16, rows: UInt16) {
    var size = winsize(ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0)
    _ = ioctl(keyboard, UInt(TIOCSWINSZ), &size)
  }

  /// Runs a helper program to its end, and returns its output. It must succeed.
  @discardableResult
  static func run(_ arguments: [String], folder: String? = nil, input: String = "") throws -> String
  {
    let child = try Child(arguments, folder: folder, input: input)
    guard try child.wait() == 0 else { throw RigError(child.description) }
    return child.output
  }

  /// Leaves the zombie, so that its id cannot go to a stranger while the test may signal it.
  private func awaitEnd() {
    var info = siginfo_t()
    while waitid(P_PID, id_t(id), &info, WEXITED | WNOWAIT) != 0, errno == EINTR {}
    let status = info._sifields._sigchld.si_status
    ending.value = (info.si_code == Int32(CLD_EXITED) ? status : 128 + status, now)
  }

  private func destroy() {
    kill(-id, SIGKILL)
    try? waitUntil("the kill") { !isRunning }
    waitpid(id, nil, WNOHANG)
    if keyboard >= 0 { close(keyboard) }
  }

  private static func pipe() throws -> [Int32] {
    var ends: [Int32] = [-1, -1]
    guard pipe2(&ends, O_CLOEXEC) == 0 else { throw RigError.system("pipe") }
    return ends
  }

  private static func spawn(
    _ arguments: [String], _ environment: [String: String],
    _ actions: inout posix_spawn_file_actions_t
  ) throws -> pid_t {
    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var (all, none) = (sigset_t(), sigset_t())
    sigfillset(&all)
    posix_spawnattr_setsigdefault(&attributes, &all)
    posix_spawnattr_setsigmask(&attributes, &none)
    let newSession: Int32 = 0x80
    posix_spawnattr_setflags(
      &attributes, Int16(POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | newSession))
    let argv = arguments.map { strdup($0) }
    let envp = environment.map { strdup("\($0.key)=\($0.value)") }
    defer { for copy in argv + envp { free(copy) } }
    var id: pid_t = 0
    let code = posix_spawn(&id, arguments[0], &actions, &attributes, argv + [nil], envp + [nil])
    guard code == 0 else { throw RigError.system(arguments[0], code: code) }
    return id
  }
}

private struct Recording: Sendable {
  let bytes = Shared<[UInt8]>([])
  let isOpen = Shared(false)

  func record(_ descriptor: Int32) {
    isOpen.value = true
    Thread.detachNewThread {
      while let more = readSome(from: descriptor) { bytes.update { $0 += more } }
      close(descriptor)
      isOpen.value = false
    }
  }
}
