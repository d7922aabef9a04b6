import GarageCore
import GarageRuntime
import GarageViews
import Platform
import SystemKit
import TextKit

/// The watcher as a systemd user service. It tells the user of each step.
package struct UserService {
  private let name = "garagectl.service"
  private let loop: EventLoop

  package init(on loop: EventLoop) { self.loop = loop }

  /// Whether the installed unit is ours, but not what we would write now.
  package func isOutdated(for workspace: Workspace) -> Bool {
    guard let text = installed, let unit = try? unit(for: workspace) else { return false }
    return text.hasPrefix(ServiceUnit.heading) && unit.text != text
  }

  private var path: String {
    let base = ThisProcess.variable("XDG_CONFIG_HOME").flatMap { $0.hasPrefix("/") ? $0 : nil }
    return "\(base ?? ThisProcess.home + "/.config")/systemd/user/\(name)"
  }

  private var installed: String? {
    (try? File.read(path, limit: 1 << 20)).map { String(decoding: $0, as: UTF8.self) }
  }

  package func unit(for workspace: Workspace) throws(Failure) -> ServiceUnit {
    var unit = ServiceUnit(program: ThisProcess.executable, configFile: workspace.file.path)
    if let fault = unit.fault { throw Failure(.usage, fault) }
    unit.runsSendmail = workspace.config.notifiers.contains { $0.type == "mail" }
    // The service must write to the log that this terminal reads.
    unit.environment["XDG_STATE_HOME"] = ThisProcess.variable("XDG_STATE_HOME")
    return unit
  }

  package func install(for workspace: Workspace) throws(Failure) {
    let unit = try unit(for: workspace)
    try refuseForeignUnit()
    if ThisProcess.variable("GARAGECTL_PASSWORD") != nil, workspace.config.account.password == nil {
      workspace.diagnostics.warn(
        "the service will not get $GARAGECTL_PASSWORD; set password_file in the account")
    }
    do {
      try File.makeFolder(Path.folder(of: path))
      try File.replace(path, with: Array(unit.text.utf8), permissions: 0o644)
    } catch {
      throw Failure(.usage, "cannot write \(path.escaped): \(error)")
    }
    Console.output.line("wrote \(path.escaped)")
    for step in [["daemon-reload"], ["enable", name], ["restart", name]] {
      try systemctl(step)
    }
    Console.output.line("the watcher is running, and starts whenever you log in")
    Console.errors.line("To keep it running while you are logged out: loginctl enable-linger")
  }

  package func uninstall() throws(Failure) {
    guard installed != nil else {
      Console.output.line("the service is not installed")
      return
    }
    try refuseForeignUnit()
    do {
      try systemctl(["disable", "--now", name])
    } catch {
      Console.errors.line(
        "garagectl: warning: \(error.message); a watcher that is running goes on until you log out")
    }
    File.remove("\(Path.folder(of: path))/default.target.wants/\(name)")
    File.remove(path)
    guard installed == nil else { throw Failure(.usage, "cannot remove \(path.escaped)") }
    _ = try? systemctl(["daemon-reload"])
    Console.output.line("removed \(path.escaped)")
  }

  package func status(for workspace: @autoclosure () -> Workspace?) throws(Failure) -> ExitCode {
    guard installed != nil else {
      Console.output.line("the service is not installed; run `garagectl service install`")
      return .no
    }
    let answer = try systemctl(["show", "--property=ActiveState,StatusText", name])
    let value = { (key: String) in
      answer.split(separator: "\n").lazy.compactMap { $0.after(prefix: key + "=") }.first?.escaped
        ?? ""
    }
    let isActive = value("ActiveState") == "active"
    let detail = isActive ? value("StatusText") : "see `journalctl --user -u garagectl`"
    let state = isActive ? "running" : "not running (\(value("ActiveState")))"
    Console.output.line("the service is \(state)" + (detail.isEmpty ? "" : ": \(detail)"))
    if let workspace = workspace(), isOutdated(for: workspace) {
      workspace.diagnostics.warn(
        "its unit does not fit this program and config; run `garagectl service install`")
    }
    return isActive ? .done : .no
  }

  private func refuseForeignUnit() throws(Failure) {
    guard installed?.hasPrefix(ServiceUnit.heading) == false else { return }
    throw Failure(.usage, "\(path.escaped) was not written by garagectl; move it away first")
  }

  /// Returns its output.
  @discardableResult
  private func systemctl(_ arguments: [String]) throws(Failure)
    -> String
  {
    let line = ["systemctl", "--user"] + arguments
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
