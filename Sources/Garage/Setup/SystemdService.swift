import GarageConfig
import GarageCore
import GarageRuntime
import GarageViews
import Platform
import SystemKit
import TextKit

/// The watcher as a systemd service. It tells the user of each step.
package struct SystemdService {
  /// Which systemd runs it: the user's own, or the machine's.
  package enum Manager: Sendable {
    case user, system
  }

  /// What a notifier or `between` may depend on. None is a secret, unless a proxy has a login.
  private static let passedOn = [
    "TZ", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR", "http_proxy", "https_proxy",
    "HTTPS_PROXY", "no_proxy", "NO_PROXY",
  ]

  /// Tells what was done.
  package var say: (String) -> Void = Console.output.line
  private var name = "garagectl.service"
  private let manager: Manager
  private let loop: EventLoop

  package init(_ manager: Manager, on loop: EventLoop) {
    self.manager = manager
    self.loop = loop
  }

  package var isInstalled: Bool { installed != nil }

  /// The service of a config. The first has the plain name, and any other gets one of its own.
  package func serving(_ configFile: String) -> SystemdService {
    var own = self
    own.name = "garagectl-\(Path.digest(of: configFile).suffix(8)).service"
    guard !own.isInstalled else { return own }
    guard let watched, watched != ServiceUnit.spelling(ofConfig: configFile) else { return self }
    // The config has moved, so its old unit is of no use to anybody.
    let isPlain = watched.hasPrefix("/") && !watched.contains { $0 == "%" || $0 == "$" }
    return isPlain && File.info(watched) == nil ? self : own
  }

  /// The config of the installed unit, as that spells it.
  private var watched: String? {
    let words =
      setting("ExecStart", in: installed ?? "")?.split(
        separator: " ", omittingEmptySubsequences: false) ?? []
    return words.firstIndex(of: "--config").map { words[($0 + 1)...].joined(separator: " ") }
  }

  /// How `verb` is typed for this service.
  package func command(_ verb: String) -> String {
    manager == .user ? "garagectl service \(verb)" : "sudo garagectl service \(verb) --system"
  }

  /// Whom the installed system unit runs as.
  package var account: UserAccount? {
    setting("User", in: installed ?? "").flatMap(UserAccount.init)
  }

  /// Whether the installed unit is ours, but not what we would write now.
  package func isOutdated(for workspace: Workspace) -> Bool {
    guard let text = installed, let unit = try? unit(for: workspace, as: account) else {
      return false
    }
    // Each terminal has variables of its own. What counts is that the notifiers' programs are found.
    let varying = ["PATH"] + Self.passedOn
    let isFixed = { (line: Substring) in
      !varying.contains {
        line.hasPrefix("Environment=\($0)=") || line.hasPrefix("Environment=\"\($0)=")
      }
    }
    let folders = Set(text.split { ":=\"\n".contains($0) }.map(String.init))
    let findsAll = workspace.config.notifiers.compactMap { type(of: $0.kind).program?.name }
      .compactMap { ChildProcess.locate($0) }.allSatisfy { folders.contains(Path.folder(of: $0)) }
    let isSame =
      unit.text.split(separator: "\n").filter(isFixed)
      == text.split(separator: "\n").filter(isFixed)
    return text.hasPrefix(ServiceUnit.heading) && !(isSame && findsAll)
  }

  private var path: String {
    guard manager == .user else { return "/etc/systemd/system/\(name)" }
    let base = ThisProcess.variable("XDG_CONFIG_HOME").flatMap { $0.hasPrefix("/") ? $0 : nil }
    return "\(base ?? ThisProcess.home + "/.config")/systemd/user/\(name)"
  }

  private var installed: String? {
    (try? File.read(path, limit: 1 << 20)).map { String(decoding: $0, as: UTF8.self) }
  }

  /// A system unit runs as `account`.
  package func unit(for workspace: Workspace, as account: UserAccount?) throws(Failure)
    -> ServiceUnit
  {
    var unit = ServiceUnit(program: ThisProcess.executable, configFile: workspace.file.path)
    if let fault = unit.fault { throw Failure(.usage, fault) }
    unit.user = account?.name
    unit.runsSendmail = workspace.config.notifiers.contains { $0.type == "mail" }
    for name in Self.passedOn where ThisProcess.variable(name)?.contains("@") == false {
      unit.environment[name] = ThisProcess.variable(name)
    }
    // pipx installs into the home, which sudo leaves out.
    let usual = [
      (account?.home ?? ThisProcess.home) + "/.local/bin", "/usr/local/bin", "/usr/bin", "/bin",
      "/usr/local/sbin", "/usr/sbin",
    ]
    let folders =
      (ThisProcess.variable("PATH") ?? "").split(separator: ":").map(String.init) + usual
    var seen: Set<String> = []
    unit.environment["PATH"] = folders.filter { $0.hasPrefix("/") && seen.insert($0).inserted }
      .joined(separator: ":")
    return unit
  }

  package func install(for workspace: Workspace, as account: UserAccount?) throws(Failure) {
    let unit = try unit(for: workspace, as: account)
    try checkMayChange("install")
    if let account { try check(account, canRun: unit, workspace.config) }
    let login = workspace.config.account
    if ThisProcess.variable("GARAGECTL_PASSWORD") != nil, login.username != nil,
      login.password == nil
    {
      throw Failure(
        .usage,
        "the service would not get $GARAGECTL_PASSWORD, and so could not log in; first run"
          + " `garagectl account --password-stdin`, or give that a --password-file")
    }
    for name in Self.passedOn where ThisProcess.variable(name)?.contains("@") == true {
      workspace.diagnostics.warn(
        "the service will not get $\(name), as it has a login; add it with `systemctl edit`")
    }
    if let watched, watched != ServiceUnit.spelling(ofConfig: unit.configFile) {
      Console.errors.line("It replaces the service of \(watched.escaped), which is gone.")
    }
    do {
      try File.makeFolder(Path.folder(of: path))
      try File.replace(path, with: Array(unit.text.utf8), permissions: 0o644)
    } catch {
      throw Failure(.usage, "cannot write \(path.escaped): \(error)")
    }
    say("wrote \(path.escaped)")
    for step in [["daemon-reload"], ["enable", name], ["restart", name]] {
      try systemctl(step)
    }
    if let account {
      return say(
        "the watcher is running as \(account.name.escaped), and starts at every boot")
    }
    // Otherwise the alerts would end with the user's last session.
    let loginctl = Path.folder(of: ChildProcess.locate("systemctl") ?? "") + "/loginctl"
    let linger = Launch([loginctl, "--no-ask-password", "enable-linger"], timeout: 60)
    guard loop.wait({ loop.system.processes.run(linger, done: $0) }).failure != nil else {
      return say("the watcher is running, also while you are logged out")
    }
    say("the watcher is running, and starts whenever you log in")
    Console.errors.line(
      "It ends when you log out, until you run: sudo loginctl enable-linger $USER")
  }

  package func uninstall() throws(Failure) {
    guard isInstalled else { return say("the service is not installed") }
    try checkMayChange("uninstall")
    do {
      try systemctl(["disable", "--now", name])
    } catch {
      Console.errors.line("garagectl: warning: \(error.message); its watcher may still be running")
    }
    let target = ServiceUnit.target(isSystem: manager == .system)
    File.remove("\(Path.folder(of: path))/\(target).wants/\(name)")
    File.remove(path)
    guard !isInstalled else { throw Failure(.usage, "cannot remove \(path.escaped)") }
    // systemd lists a unit that has failed even after its file is gone. For any other, this fails.
    _ = try? systemctl(["reset-failed", name])
    _ = try? systemctl(["daemon-reload"])
    say("removed \(path.escaped)")
  }

  package func status(for workspace: @autoclosure () -> Workspace?) throws(Failure) -> ExitCode {
    guard isInstalled else {
      say("the service is not installed; run `\(command("install"))`")
      return .no
    }
    let answer = try systemctl(["show", "--property=ActiveState,StatusText", name])
    let value = { (key: String) in setting(key, in: answer)?.escaped ?? "" }
    let isActive = value("ActiveState") == "active"
    let detail =
      isActive
      ? value("StatusText")
      : "see `\((["journalctl"] + scopeFlags).joined(separator: " ")) -u \(name.dropLast(".service".count))`"
    let state = isActive ? "running" : "not running (\(value("ActiveState")))"
    say("the service is \(state)" + (detail.isEmpty ? "" : ": \(detail)"))
    if let workspace = workspace(), isOutdated(for: workspace) {
      workspace.diagnostics.warn(
        "its unit does not fit this program and config; run `\(command("install"))`")
    }
    return isActive ? .done : .no
  }

  private var scopeFlags: [String] { manager == .user ? ["--user"] : [] }

  private func setting(_ key: String, in lines: String) -> String? {
    lines.split(separator: "\n").lazy.compactMap { $0.after(prefix: key + "=") }.first
  }

  /// systemd would only say that the unit has failed.
  private func check(_ account: UserAccount, canRun unit: ServiceUnit, _ config: Config)
    throws(Failure)
  {
    let user = account.name.escaped
    for (file, way) in [
      (unit.configFile, "give that user the file and its folder, or name another with --config"),
      (unit.program, "install garagectl first, as with `sudo make install`"),
    ] where !account.mayRead(file) {
      throw Failure(.usage, "\(user) cannot read \(file.escaped); \(way)")
    }
    guard config.stateFolder == nil, !account.ownsHome else { return }
    throw Failure(
      .usage, "\(user) has no home folder; set state_dir in the config to one that it can write")
  }

  private func checkMayChange(_ verb: String) throws(Failure) {
    guard manager == .user || UserAccount.isRoot else {
      throw Failure(.usage, "only root may change a system service; run `\(command(verb))`")
    }
    guard installed?.hasPrefix(ServiceUnit.heading) == false else { return }
    throw Failure(.usage, "\(path.escaped) was not written by garagectl; move it away first")
  }

  /// Returns its output.
  @discardableResult
  private func systemctl(_ arguments: [String]) throws(Failure)
    -> String
  {
    let line = ["systemctl"] + scopeFlags + arguments
    let result = loop.wait { loop.system.processes.run(Launch(line, timeout: 60), done: $0) }
    if case .notStarted(let error) = result.ending {
      throw Failure(
        .unreachable,
        "cannot run systemctl: \(error); without systemd, have `garagectl watch --plain` started")
    }
    if let failure = result.failure {
      throw Failure(.unreachable, "`\(line.joined(separator: " "))` \(failure)\(result.lastWords)")
    }
    return String(decoding: result.output, as: UTF8.self)
  }
}
