import CommandKit
import GarageCore
import GarageRuntime
import Platform

/// What `set` shares with `trigger` of a button, an agent or a scene.
struct ControlVerbs {
  private let context: CommandContext
  private let workspace: Workspace

  init(_ context: CommandContext, in workspace: Workspace) {
    self.context = context
    self.workspace = workspace
  }

  func run(_ order: ControlCommand, on device: Device) throws(Failure) -> ExitCode {
    let options = try options(for: [device])
    let errand = Errand(on: [device], in: workspace)
    return finish(
      errand, with: ControlRunner(order, for: device, on: errand.monitor, options), options)
  }

  func run(_ order: AgentCommand, on device: Device, _ agent: Agent) throws(Failure) -> ExitCode {
    var order = order
    let options = try options(for: [device])
    let instruction = try workspace.file.instruction(for: order, to: agent)
    if instruction.wipesSettings, !options.isDryRun {
      let question = "This wipes the settings of \(device.name). Go ahead?"
      order.mayWipe =
        context.has(.yes) || (Prompt.isPossible && Prompt.confirm(question, default: false))
    }
    let errand = Errand(on: [device], in: workspace)
    return finish(
      errand, with: try AgentRunner(order, for: device, on: errand.monitor, options), options)
  }

  func run(scene device: Device) throws(Failure) -> ExitCode {
    let devices = device.scene?.devices ?? []
    let options = try options(for: devices)
    let errand = Errand(on: devices, in: workspace)
    let runner = SceneRunner(device, on: errand.monitor, options) { result in
      errand.clearProgress()
      DoorVerbs.show(result)
    }
    return finish(errand, with: runner, options)
  }

  private func finish(_ errand: Errand, with runner: any Runner, _ options: CommandOptions)
    -> ExitCode
  {
    errand.run([runner], deadline: Clock.uptime + options.timeout, report: DoorVerbs.show)[0].code
  }

  private func options(for devices: [Device]) throws(Failure) -> CommandOptions {
    var options = CommandOptions(timeout: try context.timeout(for: devices))
    (options.waits, options.isDryRun) = (!context.has(.noWait), context.has(.dryRun))
    return options
  }
}
