import CommandKit
import GarageCore
import GarageRuntime
import GarageViews
import Platform
import SystemKit

enum Metrics: Verb {
  private static let output = Option(
    "output", short: "o", value: "FILE", help: "Replace this file in one step, readable by all",
    completion: .files)

  static let command = Command(
    "metrics", summary: "Print the current states for Prometheus",
    discussion: """
      What is not known has no sample. If a link is down, it still writes, with garagectl_up 0, and \
      exits 4.
      """,
    operands: [.devices],
    options: [output, .timeout],
    examples: [
      Example(
        "garagectl metrics --output /var/lib/prometheus/node-exporter/garage.prom",
        "Feed node_exporter's textfile collector")
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let devices =
      context.operands.isEmpty
      ? workspace.config.devices.filter { !$0.sources.isEmpty }
      : try workspace.config.devices(matching: context.operands)
    let snapshot = try context.snapshot(of: devices, in: workspace)
    let failure = devices.lazy.compactMap { snapshot.failures[$0.name] }.first
    let text = PrometheusText(snapshot.statuses, isConnected: failure == nil, at: .now).text
    if let path = context.invocation.value(of: output), path != "-" {
      try write(text, to: path, files: workspace.system.files)
    } else {
      context.say(String(text.dropLast()))
    }
    if let failure { throw failure }
    return .done
  }

  private static func write(_ text: String, to path: String, files: any FileSystem) throws(Failure)
  {
    guard File.info(path)?.kind ?? .regular == .regular else {
      throw Failure(.usage, "\(path.escaped) is not a plain file; give --output a file's name")
    }
    guard File.info(Path.folder(of: path))?.kind == .folder else {
      throw Failure(.usage, "there is no folder \(Path.folder(of: path).escaped); make it first")
    }
    do {
      let lock = try files.lock(for: path, timeout: 2)
      defer { lock.cancel() }
      try File.replace(path, with: Array(text.utf8), permissions: 0o644, durably: false)
    } catch {
      throw Failure(.usage, "cannot write \(path.escaped): \(error)")
    }
  }
}
