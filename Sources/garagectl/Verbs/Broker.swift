import CommandKit
import GarageConfig
import GarageCore
import GarageKeys
import GarageMQTT

enum BrokerVerb: Verb {
  static let command = Command(
    "broker", summary: "Show or change the broker",
    discussion: """
      It does not connect; `garagectl doctor` does. A running watch follows the change. The login \
      stays with the host that it was made for.
      """,
    operands: [Operand("URL", .optional, help: "Its URL or host, or adafruit")],
    options: ConnectionSettings.brokerFlags.options + [ConnectionSettings.brokerFlags.unset],
    examples: [
      Example("garagectl broker mqtt://pi.local", "Use a broker at home"),
      Example("garagectl broker mqtts://pi.local --ca-file ca.pem", "With TLS, and your own CA"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    var settings = ConnectionSettings()
    try settings.takeBrokerFlags(of: context, url: context.operands.first)
    if !settings.broker.isEmpty {
      let broker = try context.edit(settings.apply).broker
      settings.explain(try context.file.document())
      broker?.clientIDWarning.map(complain)
      do { try broker?.checkTransport() } catch { complain("warning: " + error.message) }
    }
    try context.showSection("broker", keys: ConfigKey.broker, whenEmpty: "no broker is set")
    return .done
  }
}
