import CommandKit
import GarageCore
import GarageHistory
import GarageRuntime
import JSON
import Platform
import TextKit

enum Log: Verb {
  private static let follow = Option("follow", short: "f", help: "Go on printing new entries")
  private static let since = Option("since", value: "T", help: "Only the entries from this time on")
  private static let until = Option("until", value: "T", help: "Only those up to this time")

  static let command = Command(
    "log", summary: "Print, clear or mail the rolling log",
    discussion: """
      The latest 15,000 characters of connections, state changes, commands, alerts and errors. \
      T is a duration, a date or a time, as for `garagectl history`, which reaches further back.
      """,
    options: [follow, since, until],
    examples: [
      Example("garagectl log --since 12h", "See what happened last night"),
      Example("garagectl log --follow", "See it as it happens"),
    ],
    subcommands: [
      Command(
        "clear", summary: "Empty the log",
        examples: [Example("garagectl log clear", "Start afresh")], isRisky: true),
      Command(
        "mail", summary: "Send the log through this machine's sendmail",
        operands: [Operand("ADDRESS", help: "One address, or a local user")],
        options: [since, until],
        examples: [Example("garagectl log mail me@example.org --since 1d", "Mail the last day")]),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let log = try context.workspace().log
    let subcommand = context.invocation.path.dropFirst().first
    if subcommand == "clear" {
      try log.clear(timeout: 5)
      return .done
    }
    let calendar = Calendar(now: Clock.wall)
    let start = try context.time(since, calendar)?.lowerBound.rounded(.down)
    let end = try context.time(until, calendar)?.upperBound
    guard end == nil || !context.has(follow) else {
      throw Failure(.usage, "use one of --follow and --until")
    }
    let all = try log.lines()
    let wanted = all.filter { line in
      let time = RollingLog.time(of: line) ?? 0
      return time >= start ?? 0 && time < end ?? .infinity
    }
    let oldest = all.lazy.compactMap(RollingLog.time).first
    if let start, start < oldest ?? .infinity {
      let reach = oldest.map { "reaches back only to \(calendar.moment($0))" } ?? "is empty"
      complain("the log \(reach); for earlier events, see `garagectl history`")
    }
    if subcommand == "mail" { return try mail(wanted, of: log, context) }
    if show(wanted, context), context.has(follow) { try keepShowing(log, after: all, context) }
    return .done
  }

  /// Returns whether somebody is still reading.
  private static func show(_ lines: [String], _ context: CommandContext) -> Bool {
    let text = context.has(.json) ? lines.map(json).joined() : LogFile.text(of: lines)
    Console.output.write(text.utf8)
    return Console.loss == nil
  }

  private static func json(_ line: String) -> String {
    let time = RollingLog.time(of: line).map { _ in String(line.prefix { $0 != " " }) }
    let message = String(line.dropFirst(time?.count ?? 0)).trimmed()
    return (["time": JSONValue(time), "message": .string(message)] as JSONValue).compact + "\n"
  }

  private static func keepShowing(_ log: LogFile, after first: [String], _ context: CommandContext)
    throws(Failure)
  {
    let loop = context.loop
    var (shown, isOver) = (first, false)
    loop.on(Signal.ending) { _ in isOver = true }
    while !isOver {
      loop.wait { done in loop.after(0.25) { done(()) } }
      let latest = try log.lines()
      guard show(RollingLog.lines(of: latest, notIn: shown), context) else { return }
      shown = latest
    }
  }

  private static func mail(_ lines: [String], of log: LogFile, _ context: CommandContext)
    throws(Failure)
    -> ExitCode
  {
    let outcome = context.loop.wait { log.mail(lines, to: context.operands[0], done: $0) }
    context.say(try outcome.get())
    CommandTable.hasSent = true
    return .done
  }
}
