import GarageCore
import GarageRuntime
import GarageViews
import Platform

/// A door that `--all` cannot command. It holds up no other door, but it counts unless it is already
/// there.
struct LeftOutDoor {
  let request: CommandRequest
  private let command: DoorCommand
  private let refusal: Failure
  private let hasCalledOff: Bool

  /// Nil if the door can take the command. If not, its close warning is called off all the same.
  init?(_ request: CommandRequest, in workspace: Workspace) {
    guard case .door(let command) = request.command else { return nil }
    do {
      _ = try command.publication(for: request.device)
      return nil
    } catch {
      (self.request, self.command, refusal) = (request, command, error)
    }
    hasCalledOff =
      !request.options.isDryRun && workspace.callOffClose(of: request.device, for: command)
  }

  func result(for status: DeviceStatus?, in workspace: Workspace) -> CommandResult {
    let status = status ?? DeviceStatus(request.device, .unknown)
    let postscript = hasCalledOff ? ". The close that was giving its warning is called off" : ""
    // One switch does not show a door on its way, but its ledger does.
    let end = try? workspace.ledgers.read(request.device).movementEnd(at: .now)
    let isMoving = command.verb == .stop && end != nil && !status.observation.isSurelyClosed
    guard command.isNeedless(for: status), !isMoving else {
      let state = isMoving ? "may be moving" : "is \(status.word)"
      let standing = "\(status.name) \(state)" + (status.hint.map { " (\($0))" } ?? "")
      return CommandResult(
        refusal.code, "\(standing), and was sent nothing: \(refusal.message)\(postscript)")
    }
    return CommandResult(
      .done, "\(status.name) is already \(status.word); nothing was sent\(postscript)")
  }
}
