import CommandKit
import GarageCore
import GarageRuntime
import GarageSetup
import Platform
import TextKit

enum Service: Verb {
  private static let print = Option("print", help: "Only show the unit")
  private static let system = Option(
    "system", help: "The machine's service, which starts at boot, in place of your own")
  private static let user = Option(
    "user", value: "NAME", help: "With --system: whom it runs as (the user who ran sudo)")

  static let command = Command(
    "service", summary: "Run the watcher as a systemd service",
    discussion: "Alerts, the history and instant answers for other commands then need no terminal.",
    options: [print, system, user],
    examples: [
      Example("garagectl service install", "Start the watcher now, and whenever you log in"),
      Example("garagectl service install --system", "With sudo, on a server: start it at boot"),
      Example("garagectl service install --print", "See the unit first"),
      Example("garagectl service status || echo unguarded", "Speak up unless it runs"),
      Example("garagectl service uninstall", "Do without it"),
    ],
    subcommands: [
      Command(
        "install", summary: "Write the unit, enable it and start it",
        discussion: """
          A system service never runs as root. It reads its user's config, unless --config names \
          another, and shares that user's door locks.
          """, options: [print, system, user]),
      Command("status", summary: "Say whether it runs; exit 1 if not", options: [system]),
      Command("uninstall", summary: "Stop it, and remove the unit", options: [system]),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let verb = context.invocation.path.last
    guard context.has(system) || !context.has(user) else {
      throw Failure(.usage, "--user goes with --system")
    }
    var service = SystemdService(context.has(system) ? .system : .user, on: context.loop)
    service.say = context.say
    if verb == "install" || context.has(print) {
      let account = context.has(system) ? try account(context) : nil
      let workspace = try context.onBehalf(of: account).workspace()
      service = service.serving(workspace.file.path)
      if context.has(print) {
        context.say(try service.unit(for: workspace, as: account).text.trimmed())
      } else {
        try service.install(for: workspace, as: account)
      }
      return .done
    }
    guard !context.has(user) else { throw Failure(.usage, "--user goes with install or --print") }
    // With no config named, the first service is meant, whichever config that has.
    let isNamed =
      context.invocation.value(of: .config) != nil
      || ThisProcess.variable("GARAGECTL_CONFIG") != nil
    let choose = { (first: SystemdService) -> SystemdService in
      let own = first.serving(context.file.path)
      return isNamed || own.isInstalled ? own : first
    }
    service = choose(service)
    var machines = choose(SystemdService(.system, on: context.loop))
    machines.say = context.say
    let found = !service.isInstalled && machines.isInstalled ? machines : service
    guard verb == "uninstall" else {
      return try found.status(for: try? context.onBehalf(of: found.account).workspace())
    }
    guard service.isInstalled || !machines.isInstalled else {
      throw Failure(.usage, "it is a system service; run `\(machines.command("uninstall"))`")
    }
    try service.uninstall()
    return .done
  }

  private static func account(_ context: CommandContext) throws(Failure) -> UserAccount {
    let caller = UserAccount.isRoot ? ThisProcess.variable("SUDO_USER") : nil
    let name = context.invocation.value(of: user) ?? caller ?? UserAccount.current?.name ?? "root"
    guard let account = UserAccount(named: name) else {
      throw Failure(
        .usage, "there is no user \(name.quoted); add one with `useradd --system --create-home`")
    }
    guard !account.isRoot else {
      throw Failure(.usage, "the service must not run as root; name another user with --user")
    }
    return account
  }
}
