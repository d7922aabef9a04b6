import CommandKit
import GarageCore
import GarageSetup
import GarageViews
import JSON
import Platform
import TextKit

enum Topics: Verb {
  private static let listen = Option(
    "listen", value: "D", help: "Listen this long, print the table and end (2 s in a pipe)")

  static let command = Command(
    "topics", summary: "Show what is on the broker",
    discussion: """
      Lists each topic with its last value and its rate, and publishes nothing. On a terminal the \
      list is live: r puts the newest first, the arrows scroll, and q ends it.
      """,
    operands: [Operand("FILTER", .optional, help: "An MQTT filter, such as 'garage/#' (#)")],
    options: [listen, .timeout],
    examples: [
      Example("garagectl topics", "Everything, live"),
      Example("garagectl topics 'tele/+/SENSOR' --listen 5m", "What comes in five minutes"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let (filter, time) = (context.operands.first ?? "#", try context.duration(listen))
    let session = context.session(try context.workspace())
    var table = TopicTable(at: Clock.uptime)
    let tap = try BrokerTap([filter], in: session, timeout: try context.timeout(for: [])) {
      table.hear($0, size: $1, at: Clock.uptime)
    }
    if time == nil, !context.has(.json),
      let screen = TopicScreen(filter, on: context.loop, table: { table })
    {
      defer { screen.close() }
      try tap.listen { screen.isOver }
      return .done
    }
    var isInterrupted = false
    let signals = context.loop.on(Signal.ending) { _ in isInterrupted = true }
    defer { signals.cancel() }
    try tap.listen(by: Clock.uptime + (time ?? 2)) { isInterrupted }

    let now = Clock.uptime
    if context.has(.json) {
      Console.output.line(table.json(at: now).compact)
    } else if table.count == 0 {
      Console.errors.line("Nothing came on \(filter.escaped). --listen 1m waits longer.")
    } else {
      let rows = [TopicTable.heading] + table.sorted().map { table.cells(of: $0, at: now) }
      Console.output.line(Table.text(rows))
    }
    if table.isIncomplete { complain("warning: there are more topics; give a narrower filter") }
    return .done
  }
}
