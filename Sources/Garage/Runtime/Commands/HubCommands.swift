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
      let done = { [self] (result: CommandResult) in
        answer(hub.result(result, of: order.verb, to: door))
      }
      let fail = { (error: Failure) in refuse(order.verb, CommandResult(error.code, error.message))
      }
      do throws(Failure) { try obey(order, status, age: age, done: done, fail: fail) } catch {
        fail(error)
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
    done: @escaping (CommandResult) -> Void, fail: @escaping (Failure) -> Void
  ) throws(Failure) {
    switch order {
    case .hold(let isOn):
      if isOn, let hold = workspace.holds[status.name] {
        let term = hold.term(at: workspace.system.scheduler.now)
        return done(CommandResult(.done, "\(status.name) is already held \(term)"))
      }
      let line = try holds.set(isOn ? .untilClosed : .off, on: status.device, by: "the hub")
      done(CommandResult(.done, line))
    case .move(let verb):
      // Its time began when it was sent, and it must not lie in wait for a door that is away.
      let timeout = (status.state.value == nil ? Admission.longestWait : Self.timeout) - age
      let request = CommandRequest(
        .door(DoorCommand(verb)), to: status.device, CommandOptions(timeout: timeout), by: .hub)
      do throws(Failure) {
        if verb == .stop { _ = try DoorCommand(verb).publication(for: status.device) }
      } catch {
        return callOff(for: request, done: done) { fail(error) }
      }
      let run = Cancellable()
      run.onCancel = try dispatcher.submit([request]) { [self] result in
        unsent.removeAll { $0.run === run }
        run.onCancel = nil
        done(result)
      }.cancel
      unsent.append((request, run))
    }
  }

  /// A door that has no stop can still be kept from starting.
  private func callOff(
    for stop: CommandRequest, done: @escaping (CommandResult) -> Void,
    otherwise: @escaping () -> Void
  ) {
    let (door, here) = (stop.device, dispatcher.callOff(for: stop))
    dispatcher.callOffElsewhere(for: stop) { [self] elsewhere in
      guard here.warning || here.command || elsewhere == true else { return otherwise() }
      let end = try? workspace.ledgers.read(door).movementEnd(at: workspace.system.scheduler.now)
      let isMoving =
        end != nil || dispatcher.monitor.house.status(of: door.name)?.doorState.isMoving == true
      let text = "\(door.name): the command that had not pressed yet is called off"
      done(
        isMoving
          ? CommandResult(.refused, "\(text), but the door may be moving, and has no stop")
          : CommandResult(.done, text))
    }
  }
}
