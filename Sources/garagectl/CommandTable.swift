import CommandKit
import GarageCore
import GarageViews
import JSON
import Mosquitto
import Platform

/// One command: its help and options, and its body.
protocol Verb {
  static var command: Command { get }
  static func run(_ context: CommandContext) throws(Failure) -> ExitCode
}

/// All the commands, as help lists them.
enum CommandTable {
  static let version = "2.0.0"
  /// Whether this run has sent a device a command, or somebody a message.
  nonisolated(unsafe) static var hasSent = false

  /// `--help` lists the first verbs of each group, and `help --all` the rare ones too.
  private static var groups: [(title: String, verbs: [any Verb.Type], rare: [any Verb.Type])] {
    [
      ("Look", [Watch.self, Status.self, Is.self, History.self], [Wait.self, Log.self]),
      ("Act", [Open.self, Close.self, Stop.self, Trigger.self, SetValue.self, HoldVerb.self], []),
      (
        "Set up", [Demo.self, Init.self, Discover.self, Publish.self, Doctor.self],
        [AccountVerb.self, BrokerVerb.self, Topics.self, Presets.self, Agents.self, Simulate.self]
      ),
      ("Change the lists", [List.self, Add.self, Edit.self, Remove.self], [Move.self]),
      (
        "Guard", [Alert.self, Notifiers.self, Service.self],
        [Snooze.self, Check.self, Metrics.self, LoginVerb.self]
      ),
      ("Keep", [], [Backup.self, Restore.self]),
      ("Install", [], [Completions.self, Man.self, Schema.self]),
    ]
  }

  /// These print an object for each record, and so none if there is no record.
  private static let streams = [["watch"], ["demo"], ["history"], ["log"]]

  static var program: Program {
    var all = program(
      of: groups.map { CommandGroup($0.title, ($0.verbs + $0.rare).map { $0.command }) })
    all.rareCommands = Set(groups.flatMap { $0.rare }.map { $0.command.name })
    return all
  }

  static func run(_ arguments: [String]) -> Int32 {
    let code = dispatch(arguments)
    guard case .failed(let error) = Console.loss else { return code }
    complain("cannot write the output: \(error)")
    if arguments.first == Check.command.name { return Check.command.usageExitCode }
    // A script must not take a command that went out for one to send again.
    return code != 0 || hasSent ? code : ExitCode.usage.rawValue
  }

  private static func dispatch(_ arguments: [String]) -> Int32 {
    // Building every command would add a few percent to `status`, so its own is tried alone first.
    if let verb = verb(named: arguments.first),
      case .run(let invocation) = try? program(of: [CommandGroup("", [verb.command])])
        .parse(arguments)
    {
      return run(invocation).rawValue
    }
    let request: Request
    do {
      request = try program.parse(arguments)
    } catch {
      let asJSON = arguments.prefix { $0 != "--" }.contains(Option.json.flag)
      // A monitoring plugin's caller reads only standard output.
      if error.exitCode == Check.command.usageExitCode, !asJSON {
        Console.output.line(NagiosCheck(failure: error.message).text)
      } else {
        report(Failure(ExitCode(rawValue: error.exitCode) ?? .usage, error.message), asJSON: asJSON)
      }
      return error.exitCode
    }
    switch request {
    case .help(let text): Console.output.line(text)
    case .version:
      Console.output.line("garagectl \(version) (libmosquitto \(MosquittoClient.libraryVersion))")
    case .completion(let query):
      for word in query.answer(list: CommandContext(query.invocation).names(in:)) {
        Console.output.line(word)
      }
    case .run(let invocation): return run(invocation).rawValue
    }
    return 0
  }

  private static func program(of groups: [CommandGroup]) -> Program {
    Program(
      name: "garagectl", version: version,
      summary: "Watch and move garage doors and home sensors over MQTT", groups: groups,
      globalOptions: [.config, .json, .verbose])
  }

  private static func verb(named name: String?) -> (any Verb.Type)? {
    groups.flatMap { $0.verbs + $0.rare }.first { $0.command.name == name }
  }

  private static func run(_ invocation: Invocation) -> ExitCode {
    let context = CommandContext(invocation)
    do {
      let code = try verb(named: invocation.path.first)?.run(context) ?? .usage
      if context.has(.json), !streams.contains(invocation.path) {
        answer(code, context.message ?? (code == .done ? "ok" : "no"))
      }
      return code
    } catch {
      report(error, asJSON: invocation.has(.json), after: context.message)
      return error.code
    }
  }

  /// A script that has asked for JSON gets one object, however early the command fails.
  private static func report(_ failure: Failure, asJSON: Bool, after output: String? = nil) {
    complain(failure.message)
    if asJSON { answer(failure.code, failure.message, output: output) }
  }

  /// Prints the object of a command that has printed no JSON of its own.
  private static func answer(_ code: ExitCode, _ message: String, output: String? = nil) {
    let members = code.json(message) + (output.map { [JSONMember("output", .string($0))] } ?? [])
    if !Console.hasOutput { Console.output.line(JSONValue.object(members).compact) }
  }
}

extension ExitCode {
  func json(_ message: String) -> [JSONMember] {
    [JSONMember("exit", JSONValue(Int(rawValue))), JSONMember("message", .string(message))]
  }
}

/// Says what went wrong, on standard error.
func complain(_ message: String) { Console.errors.line("garagectl: " + message) }
