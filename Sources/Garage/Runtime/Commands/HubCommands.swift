import GarageCore
import GarageHub
import SystemKit
import TextKit

/// Carries out the commands of a hub that are admitted, and answers all.
final class HubCommands {
  private static let timeout: Seconds = 5

  var answer: (Publication) -> Void = { _ in }
  private let dispatcher: CommandDispatcher
  private let holds: HoldKeeper
  private var admission = Admission()
  private var refusals = FloodLimit(10, within: 60)
  private var unsent: [(request: CommandRequest, run: Cancellable)] = []

  init(_ dispatcher: CommandDispatcher, _ holds: HoldKeeper) {
    self.dispatcher = dispatcher
    self.holds = holds
  }

  private var workspace: Workspace { dispatcher.workspace }

  func take(_ message: Message, age: Seconds, from hub: Hub) {
    let now = workspace.system.scheduler.uptime
    guard !dispatcher.isDraining,
      let (door, verdict) = admission.judge(message, age: age, for: hub, at: now),
      let status = dispatcher.monitor.house.status(of: door)
    else { return }
    func refuse(_ verb: Hub.Verb?, _ result: CommandResult) {
      answer(hub.result(result, of: verb, to: door))
      guard refusals.admits(at: now) else { return }
      workspace.log.add("\(result.message) (exit \(result.code.rawValue))", isRoutine: true)
    }
    switch verdict {
    case .refuse(let verb, let result): refuse(verb, result)
    case .obey(let order):
      do throws(Failure) {
        try obey(order, status, age: age) { [self] in
          answer(hub.result($0, of: order.verb, to: door))
        }
      } catch {
        refuse(order.verb, CommandResult(error.code, error.message))
      }
    }
  }

  func notePress(of request: CommandRequest) { unsent.removeAll { $0.request == request } }

  /// Sends nothing for the commands that have not pressed yet. They would be late, or beyond the
  /// reach of the hub's `STOP`.
  func callOff() {
    for (_, run) in unsent { run.cancel() }
  }

  private func obey(
    _ order: Admission.Order, _ status: DeviceStatus, age: Seconds,
    done: @escaping (CommandResult) -> Void
  ) throws(Failure) {
    switch order {
    case .hold(let isOn):
      let line = try holds.set(isOn ? .untilClosed : .off, on: status.device, by: "the hub")
      done(CommandResult(.done, line))
    case .move(let verb):
      // Its time began when it was sent, and it must not lie in wait for a door that is away.
      let timeout = (status.state.value == nil ? Admission.longestWait : Self.timeout) - age
      let request = CommandRequest(
        .door(DoorCommand(verb)), to: status.device, CommandOptions(timeout: timeout), by: .hub)
      let run = Cancellable()
      run.onCancel = try dispatcher.submit([request]) { [self] result in
        unsent.removeAll { $0.run === run }
        run.onCancel = nil
        done(result)
      }.cancel
      unsent.append((request, run))
    }
  }
}
