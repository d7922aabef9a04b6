import GarageCore
import SystemKit
import TextKit

/// What a command is waiting for.
package struct CommandProgress {
  package let text: String
  /// The uptime at which it will give up or go on.
  package let end: Seconds
  /// Whether that is the warning before a close.
  package var isWarning: Bool = false
  /// A scene's step, from 0.
  package var step: Int?
}

/// Carries one command out, without blocking the loop. There is a subclass for each kind.
class Runner {
  let request: CommandRequest
  let dispatcher: CommandDispatcher
  let scheduler: any Scheduler
  /// The uptime at which the present wait ends.
  var deadline: Seconds
  /// Nil once the command has ended.
  var done: ((CommandResult) -> Void)?
  /// What it does before it can decide: reading the state, or checking the user.
  @AutoCancel var preparation: Cancellable?
  @AutoCancel var timer: Cancellable?
  var subscription: EventQueue.Subscription?

  init(_ request: CommandRequest, for dispatcher: CommandDispatcher) {
    self.request = request
    self.dispatcher = dispatcher
    scheduler = dispatcher.workspace.system.scheduler
    deadline = scheduler.uptime + request.options.timeout
  }

  var device: Device { request.device }
  var monitor: Monitor { dispatcher.monitor }
  var progress: CommandProgress {
    CommandProgress(text: "waiting for \(device.name)", end: deadline)
  }

  /// Nil if a reloaded config has removed the device, or given its name to another.
  var status: DeviceStatus? {
    monitor.house.status(of: device.name).flatMap { $0.device == device ? $0 : nil }
  }

  func concerns(_ name: String) -> Bool { device.name == name }

  /// Reads the devices that its conditions are about, and starts if all of them are true.
  func startIfAllowed() {
    let conditions = request.options.conditions
    guard !conditions.isEmpty else { return start() }
    let (reader, asking) = (dispatcher.reader, Cancellable {})
    preparation = reader.read(conditions.map(\.device), .init(isCautious: true), deadline: deadline)
    {
      [self] in
      preparation = asking
      let timed = conditions.filter { $0.duration != nil }.map(\.device)
      reader.watchers.askForPast(of: timed, deadline: deadline) { [self] in
        guard asking.isActive else { return }
        preparation = nil
        if let failure = monitor.failure(of: device) ?? veto {
          refuse(for: failure)
        } else {
          start()
        }
      }
    }
  }

  /// Why its conditions forbid it just now.
  var veto: Failure? {
    request.options.conditions.veto { condition in
      monitor.failure(of: condition.device).map { .cannotTell($0.message) }
        ?? monitor.house.truth(of: condition, at: scheduler.now)
    }
  }

  private func refuse(for failure: Failure) {
    let outcome = DoorOutcome.vetoed(failure)
    finish(CommandResult(failure.code, outcome.message(for: device, verb: .trigger)))
  }

  /// It must not finish before this returns.
  func start() {}

  /// Sends nothing more, and ends soon.
  func interrupt() { preparation = nil }

  func finish(_ result: CommandResult) {
    stopListening()
    done.take()?(result)
  }

  func stopListening() {
    (preparation, timer) = (nil, nil)
    subscription = nil
  }

  func finish(_ outcome: ControlOutcome, code: ExitCode? = nil) {
    finish(CommandResult(code ?? outcome.code, outcome.message(for: device)))
  }

  /// The status to decide on, once a read has ended. Without one, the command has finished.
  func statusAfterRead() -> DeviceStatus? {
    if let failure = monitor.failure(of: device) {
      finish(.notSent(failure.message), code: failure.code)
    } else if status == nil {
      finish(.cancelled)
    } else if scheduler.uptime >= deadline + 1 {
      // A read ends by its deadline, so only a program that was suspended is this late.
      finish(.notSent("the time ran out"))
    } else if let veto {
      refuse(for: veto)
    }
    return done == nil ? nil : status
  }
}
