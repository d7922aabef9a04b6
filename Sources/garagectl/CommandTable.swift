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
  static let version = "1.1.0"
  /// Whether this run has sent a device a command, or somebody a message.
  nonisolated(unsafe) static var hasSent = false

  private static var groups: [(title: String, verbs: [any Verb.Type])] {
    [
      ("Look", [Watch.self, Status.self, Is.self, Wait.self, History.self, Log.self]),
      ("Act", [Open.self, Close.self, Stop.self, Trigger.self, SetValue.self, HoldVerb.self]),
      ("Set up", [Init.self, AccountVerb.self, BrokerVerb.self, Publish.self, Doctor.self]),
      ("Change the lists", [List.self, Add.self, Edit.self, Remove.self, Move.self]),
      ("Find devices", [Discover.self, Topics.self, Presets.self, Agents.self]),
      (
        "Guard",
        [
          Alert.self, Notifiers.self, Snooze.self, Service.self, Check.self, Metrics.self,
          LoginVerb.self,
        ]
      ),
      ("Keep", [Backup.self, Restore.self]),
      ("Try", [Demo.self, Simulate.self]),
      ("Install", [Completions.self, Man.self, Schema.self]),
    ]
  }

  static var program: Program {
    program(of: groups.map { CommandGroup($0.title, $0.verbs.map { $0.command }) })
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
      // A monitoring plugin's caller reads only standard output.
      if error.exitCode == Check.command.usageExitCode {
        Console.output.line(NagiosCheck(failure: error.message).text)
      } else {
        let flags = arguments.prefix { $0 != "--" }
        report(Failure(.usage, error.message), asJSON: flags.contains(Option.json.flag))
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
      globalOptions: [.config, .verbose])
  }

  private static func verb(named name: String?) -> (any Verb.Type)? {
    groups.flatMap { $0.verbs }.first { $0.command.name == name }
  }

  private static func run(_ invocation: Invocation) -> ExitCode {
    do {
      return try verb(named: invocation.path.first)?.run(CommandContext(invocation)) ?? .usage
    } catch {
      report(error, asJSON: invocation.has(.json))
      return error.code
    }
  }

  /// A script that has asked for JSON gets one object, however early the command fails.
  private static func report(_ failure: Failure, asJSON: Bool) {
    complain(failure.message)
    if asJSON, !Console.hasOutput { Console.output.line(JSONValue.object(failure.json).compact) }
  }
}

extension Failure {
  var json: [JSONMember] {
    [JSONMember("exit", JSONValue(Int(code.rawValue))), JSONMember("message", .string(message))]
  }
}

/// Says what went wrong, on standard error.
func complain(_ message: String) { Console.errors.line("garagectl: " + message) }
