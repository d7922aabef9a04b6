import CommandKit
import GarageCore
import GarageRuntime
import Platform

/// What `set` shares with `trigger` of a button, an agent or a scene.
struct ControlCommand {
  private let call: Call
  private let context: Context

  init(_ call: Call, in context: Context) {
    self.call = call
    self.context = context
  }

  func run(_ order: ControlOrder, on device: Device) throws(Failure) -> ExitCode {
    let manner = try manner(for: [device])
    let errand = Errand(on: [device], in: context)
    return finish(
      errand, with: ControlRunner(order, for: device, on: errand.monitor, manner), manner)
  }

  func run(_ order: AgentOrder, on device: Device, _ agent: Agent) throws(Failure) -> ExitCode {
    var order = order
    let manner = try manner(for: [device])
    let instruction = try context.file.instruction(for: order, to: agent)
    if instruction.wipesSettings, !manner.isDryRun {
      let question = "This wipes the settings of \(device.name). Go ahead?"
      order.mayWipe =
        call.has(.yes) || (Prompt.isPossible && Prompt.confirm(question, default: false))
    }
    let errand = Errand(on: [device], in: context)
    return finish(
      errand, with: try AgentRunner(order, for: device, on: errand.monitor, manner), manner)
  }

  func run(scene device: Device) throws(Failure) -> ExitCode {
    let devices = device.scene?.devices ?? []
    let manner = try manner(for: devices)
    let errand = Errand(on: devices, in: context)
    let runner = SceneRunner(device, on: errand.monitor, manner) { result in
      errand.clearProgress()
      DoorCommand.show(result)
    }
    return finish(errand, with: runner, manner)
  }

  private func finish(_ errand: Errand, with runner: any Runner, _ manner: Manner) -> ExitCode {
    errand.run([runner], deadline: Clock.uptime + manner.timeout, report: DoorCommand.show)[0].code
  }

  private func manner(for devices: [Device]) throws(Failure) -> Manner {
    var manner = Manner(timeout: try call.timeout(for: devices))
    (manner.waits, manner.isDryRun) = (!call.has(.noWait), call.has(.dryRun))
    return manner
  }
}
