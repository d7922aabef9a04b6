import CommandKit
import GarageConfig
import GarageCore
import Platform
import TextKit

enum Init: Verb {
  private static let broker = Option("broker", value: "URL", help: "The same as --url")
  private static let noCheck = Option(
    "no-check", help: "Save without trying the login")
  private static let force = Option("force", help: "Change a config that has a broker already")
    .risky()

  static let command = Command(
    "init", summary: "Set up your broker or ESPHome device, and your doors",
    discussion: """
      On a terminal it asks; given a broker by flag, it does not. It tries the login before it \
      saves, and keeps whatever else the config holds. \
      No door moves.
      """,
    options: ConnectionSettings.brokerFlags.options + [broker]
      + ConnectionSettings.accountFlags.options
      + [ConnectionSettings.passwordInput, noCheck, force, .timeout],
    examples: [
      Example("garagectl init", "Answer a few questions"),
      Example(
        "garagectl init --url mqtt://pi.local --username garage --password-stdin < secret",
        "From a script"),
      Example("garagectl init --url adafruit --username ada --password-stdin", "For Adafruit IO"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let old = try context.file.documentOrBlank().root
    var settings = ConnectionSettings()
    try settings.takeBrokerFlags(of: context, url: context.invocation.value(of: broker))
    try settings.takeAccountFlags(of: context)
    let hasURL = settings.broker.contains { $0.path == ["url"] }
    guard hasURL || (Prompt.isPossible && settings.broker.isEmpty && settings.account.isEmpty)
    else {
      throw Failure(.usage, "init needs --url, or else a terminal and no other setting")
    }
    settings.dropsCertificates = context.has(force)
    let isTaken = old["broker"] != nil && !context.has(force)
    let taken = "\(context.file.path.escaped) has a broker already"
    guard hasURL else {
      guard !isTaken || Prompt.confirm("\(taken). Set it up anew?", default: false) else {
        return .done
      }
      try Interview(context).run()
      return .done
    }
    let (document, config) = try context.file.preview(settings.apply)
    guard !isTaken || document.root == old else {
      throw Failure(.usage, "\(taken); change it with `garagectl broker` and `garagectl account`")
    }
    settings.explain(document)
    if let failure = try tryLogin(config, context) {
      throw Failure(failure.code, "\(failure.message). Nothing was saved")
    }
    try context.edit(settings.apply)
    config.broker?.clientIDWarning.map(complain)
    context.say("saved \(context.file.path.escaped)")
    if config.devices.isEmpty { Console.errors.line("Next: `garagectl add door --help`.") }
    return .done
  }

  /// Why the settings do not get us in, if they do not.
  static func tryLogin(_ config: Config, _ context: CommandContext) throws(Failure) -> Failure? {
    let timeout = try context.timeout(for: [])
    guard !context.has(noCheck) else { return nil }
    let workspace = context.workspace(for: config)
    if ThisProcess.variable("GARAGECTL_PASSWORD") != nil, config.account.password != nil {
      // It may be another broker's, and would prove nothing about the one that is saved.
      ThisProcess.unset(variable: "GARAGECTL_PASSWORD")
      workspace.diagnostics.warn("unset $GARAGECTL_PASSWORD, or other commands will use it instead")
    }
    let failure = context.session(workspace).tryLogin(deadline: Clock.uptime + timeout)
    if failure == nil { Console.errors.line("Logged in at \(workspace.config.name(of: .broker)).") }
    return failure
  }

  /// With no config and somebody at the terminal, offers to make one.
  static func offer(before context: CommandContext) throws(Failure) {
    let question = "There is no config at \(context.file.path.escaped). Set one up now?"
    guard !context.file.exists, Prompt.isPossible, Console.output.isTerminal,
      Prompt.confirm(question, default: true)
    else { return }
    try Interview(context).run()
    // A door must not move on a command that was typed minutes ago.
    guard ["status", "watch", "list", "doctor", "discover"].contains(context.invocation.path.first)
    else { throw Failure(.usage, "set-up is done, and nothing was sent; give the command again") }
  }
}
