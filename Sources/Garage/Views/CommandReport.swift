import GarageCore
import JSON

/// The outcomes of one run of a command that acts, as `--json` prints them.
package struct CommandReport {
  private var entries: [JSONValue] = []
  /// Whether any device was sent something, or may have been.
  package private(set) var hasSent: Bool = false

  package init() {}

  /// `status` is the device's as its command ends. A scene ends after its steps.
  package mutating func add(
    _ result: CommandResult, of request: CommandRequest, status: DeviceStatus?
  ) {
    let isOut =
      switch request.command {
      case .door: result.hasPressed
      case .control, .agent: [.done, .unconfirmed].contains(result.code)
      case .scene: hasSent
      }
    let isSent = isOut && !request.options.isDryRun
    hasSent = hasSent || isSent
    var entry: JSONValue = [
      "name": .string(request.device.name), "kind": .string(request.device.kind.rawValue),
      "verb": .string(String(request.label.prefix { $0 != " " })),
      "exit": JSONValue(Int(result.code.rawValue)), "sent": .bool(isSent),
      "state": JSONValue(request.device.sources.isEmpty ? nil : status?.state.text),
      "message": .string(result.message),
    ]
    if status?.isAssumed == true { entry["assumed"] = true }
    entries.append(entry)
  }

  package func json(exit code: ExitCode) -> JSONValue {
    var report: JSONValue = ["exit": JSONValue(Int(code.rawValue)), "results": .array(entries)]
    if code != .done {
      report["message"] = entries.first { $0["exit"] == report["exit"] }?["message"]
    }
    return report
  }
}
