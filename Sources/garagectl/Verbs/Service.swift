import CommandKit
import GarageCore
import GarageRuntime
import GarageViews
import Platform
import TextKit

enum Service: Verb {
  private static let print = Option("print", help: "Only show the unit")
  private static let name = "garagectl.service"

  static let command = Command(
    "service", summary: "Run the watcher as a systemd user service",
    discussion: "Alerts, and instant answers for other commands, then need no terminal.",
    options: [print],
    examples: [
      Example("garagectl service install", "Start the watcher now, and at every login"),
      Example("garagectl service install --print", "See the unit first"),
      Example("garagectl service status || echo unguarded", "Speak up unless it runs"),
      Example("garagectl service uninstall", "Do without it"),
    ],
    subcommands: [
      Command("install", summary: "Write the unit, enable it and start it", options: [print]),
      Command("status", summary: "Say whether it runs; exit 1 if not"),
      Command("uninstall", summary: "Stop it, and remove the unit"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    switch context.invocation.path.last {
    case "uninstall": try uninstall(context)
    case _ where context.has(print):
      Console.output.write(try unit(for: context.workspace()).text.utf8)
    case "install": try install(context)
    default: return try status(context)
    }
    return .done
  }

  /// Whether the installed unit is ours, but not what we would write now.
  static func isOutdated(for workspace: Workspace) -> Bool {
    guard let text = installed, let unit = try? unit(for: workspace) else { return false }
    return text.hasPrefix(ServiceUnit.heading) && unit.text != text
  }

  private static var path: String {
    let base = ThisProcess.variable("XDG_CONFIG_HOME").flatMap { $0.hasPrefix("/") ? $0 : nil }
    return "\(base ?? ThisProcess.home + "/.config")/systemd/user/\(name)"
  }

  private static var installed: String? {
    (try? File.read(path, limit: 1 << 20)).map { String(decoding: $0, as: UTF8.self) }
  }

  private static func unit(for workspace: Workspace) throws(Failure) -> ServiceUnit {
    var unit = ServiceUnit(program: ThisProcess.executable, configFile: workspace.file.path)
    if let fault = unit.fault { throw Failure(.usage, fault) }
    unit.runsSendmail = workspace.config.notifiers.contains { $0.type == "mail" }
    // The service must write to the log that this terminal reads.
    unit.environment["XDG_STATE_HOME"] = ThisProcess.variable("XDG_STATE_HOME")
    return unit
  }

  private static func install(_ context: CommandContext) throws(Failure) {
    let workspace = try context.workspace()
    let unit = try unit(for: workspace)
    try refuseForeignUnit()
    if ThisProcess.variable("GARAGECTL_PASSWORD") != nil, workspace.config.account.password == nil {
      workspace.warn(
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
      try systemctl(step, context)
    }
    Console.output.line("the watcher is running, and starts whenever you log in")
    Console.errors.line("To keep it running while you are logged out: loginctl enable-linger")
  }

  private static func uninstall(_ context: CommandContext) throws(Failure) {
    guard installed != nil else {
      Console.output.line("the service is not installed")
      return
    }
    try refuseForeignUnit()
    do {
      try systemctl(["disable", "--now", name], context)
    } catch {
      complain("warning: \(error.message); a watcher that is running goes on until you log out")
    }
    File.remove("\(Path.folder(of: path))/default.target.wants/\(name)")
    File.remove(path)
    guard installed == nil else { throw Failure(.usage, "cannot remove \(path.escaped)") }
    _ = try? systemctl(["daemon-reload"], context)
    Console.output.line("removed \(path.escaped)")
  }

  private static func status(_ context: CommandContext) throws(Failure) -> ExitCode {
    guard installed != nil else {
      Console.output.line("the service is not installed; run `garagectl service install`")
      return .no
    }
    let answer = try systemctl(["show", "--property=ActiveState,StatusText", name], context)
    let value = { (key: String) in
      answer.split(separator: "\n").lazy.compactMap { $0.after(prefix: key + "=") }.first?.escaped
        ?? ""
    }
    let isActive = value("ActiveState") == "active"
    let detail = isActive ? value("StatusText") : "see `journalctl --user -u garagectl`"
    let state = isActive ? "running" : "not running (\(value("ActiveState")))"
    Console.output.line("the service is \(state)" + (detail.isEmpty ? "" : ": \(detail)"))
    if let workspace = try? context.workspace(), isOutdated(for: workspace) {
      workspace.warn(
        "its unit does not fit this program and config; run `garagectl service install`")
    }
    return isActive ? .done : .no
  }

  private static func refuseForeignUnit() throws(Failure) {
    guard installed?.hasPrefix(ServiceUnit.heading) == false else { return }
    throw Failure(.usage, "\(path.escaped) was not written by garagectl; move it away first")
  }

  /// Returns its output.
  @discardableResult
  private static func systemctl(_ arguments: [String], _ context: CommandContext) throws(Failure)
    -> String
  {
    let line = ["systemctl", "--user"] + arguments
    var ended: ChildProcess.Result?
    do {
      try ChildProcess(line, timeout: 60, on: context.loop) { ended = $0 }
    } catch {
      throw Failure(
        .unreachable,
        "cannot run systemctl: \(error); without systemd, have `garagectl watch --plain` started")
    }
    context.loop.run { ended != nil }
    if let ended, let failure = ended.failure {
      throw Failure(.unreachable, "`\(line.joined(separator: " "))` \(failure)\(ended.lastWords)")
    }
    return String(decoding: ended?.output ?? [], as: UTF8.self)
  }
}
