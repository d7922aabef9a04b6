import CommandKit
import GarageConfig
import GarageCore
import GarageLinks
import GarageViews
import JSON
import Platform
import TextKit

/// `discover --brickd HOST`, which needs no config.
enum BrickdListing {
  static let brickd = Option(
    "brickd", value: "HOST[:PORT]", help: "List the Tinkerforge Bricklets there instead")
  static let secret = Option(
    "secret", value: "TEXT", help: "brickd's secret; - reads it from standard input")

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let address = context.invocation.value(of: brickd) ?? ""
    guard var daemon = Brickd(address: address, secret: context.invocation.value(of: secret)) else {
      throw Failure(
        .usage,
        "--brickd cannot be \(address.quoted); give HOST, or HOST:PORT with a port from 1 to 65535")
    }
    if daemon.secret == "-" { daemon.secret = try Secret.read("Secret") }
    let deadline = Clock.uptime + (try context.timeout(for: []))
    let countdown = Countdown(for: context) { [daemon] in
      ("asking brickd at \(daemon)", deadline)
    }
    defer { countdown.finish() }
    let findings = try context.loop.wait {
      BrickdSurvey(of: daemon, deadline: deadline, on: context.loop.system, done: $0)
    }.get()
    countdown.finish()
    if context.has(.json) { print(json: findings) } else { print(table: findings, at: daemon) }
    return .done
  }

  private static func print(json findings: [BrickdSurvey.Finding]) {
    let bricklets = findings.map { finding -> JSONValue in
      [
        "uid": .string(finding.uid), "model": .string(finding.model),
        "firmware": .string(finding.firmware), "use": JSONValue(finding.use),
        "levels": .array(finding.levels.map(JSONValue.string)),
      ]
    }
    Console.output.line(JSONValue.object([JSONMember("bricklets", .array(bricklets))]).compact)
  }

  private static func print(table findings: [BrickdSurvey.Finding], at daemon: Brickd) {
    let rows = findings.map { [$0.uid, $0.model, $0.use ?? "", $0.levels.joined(separator: " ")] }
    Console.output.line(Table.text([["UID", "MODEL", "USE", "CHANNELS 0 TO 3"]] + rows))
    guard let relay = findings.first(where: { $0.use == "relay" }) else { return }
    let port = daemon.port == Brickd.usualPort ? "" : " --port \(daemon.port)"
    Console.errors.line(
      "Add a door with: garagectl add door NAME --host \(daemon.host)\(port) --uid \(relay.uid)"
        + (daemon.secret == nil ? "" : " --secret -"))
  }
}
