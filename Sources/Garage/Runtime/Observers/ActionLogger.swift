import GarageCore
import SystemKit
import TextKit

/// Logs what this process does: its commands, failed reads and deliveries of alerts.
final class ActionLogger: Observer {
  /// A slider that keys move is logged once it has rested this long, so that its way there is not.
  private static let slideRest: Seconds = 2

  private let workspace: Workspace
  private var filter = LogFilter()
  private var slides: [String: (line: String, timer: Cancellable)] = [:]
  private let notices: CrowdedLog

  init(in workspace: Workspace) {
    self.workspace = workspace
    notices = CrowdedLog(of: "alerts and all-clears", in: workspace)
  }

  func handle(_ event: Event, at now: Instant) {
    switch event {
    case .readFailed(let reason): workspace.log.add(reason, isRoutine: true)
    case .delivering(let notice):
      notices.add(notice.line, kind: notice.kind == .clear ? "clear" : notice.condition)
    case .noticeOutcome(let outcome) where outcome.kind == .held && !outcome.isRoutine:
      notices.add("held back: \(outcome.text)", kind: "held back")
    case .deliveryFailed(let text):
      for line in filter.lines(for: .warning(text), at: now, linkName: { _ in "" }) {
        workspace.log.add(line)
      }
    case .leasedPress(let door, let verb, let machine):
      workspace.log.add("\(door.name): \(machine) sent \(verb.rawValue)")
    case .command(let request, .warned):
      workspace.log.add("\(request.byline)close \(request.device.name): gave the warning")
    case .command(let request, .pressed(let publication)):
      workspace.log.add("\(request.byline)\(request.label): sent \(publication.summary)")
    case .command(let request, .ended(let result)) where !request.options.isDryRun:
      log(result, of: request)
    default: break
    }
  }

  func stop(done: @escaping () -> Void) {
    for name in slides.keys.sorted() { logSlide(of: name) }
    notices.sumUp()
    let summaries = filter.summaries(at: workspace.system.scheduler.now, isEnding: true)
    for line in summaries { workspace.log.add(line) }
    done()
  }

  private func log(_ result: CommandResult, of request: CommandRequest) {
    guard request.command != .scene else { return workspace.log.add("trigger \(result.message)") }
    let exit = result.code == .done ? "" : " (exit \(result.code.rawValue))"
    let name = request.device.name
    let line = "\(request.byline)\(request.label): \(result.message)\(exit)"
    guard request.device.kind == .slider, request.initiator == .dashboard else {
      return workspace.log.add(line, isRoutine: !result.hasPressed)
    }
    slides[name]?.timer.cancel()
    slides[name] = (
      line, workspace.system.scheduler.after(Self.slideRest) { self.logSlide(of: name) }
    )
  }

  private func logSlide(of name: String) {
    if let slide = slides.removeValue(forKey: name) {
      workspace.log.add(slide.line, isRoutine: true)
    }
  }
}

extension CommandRequest {
  fileprivate var byline: String {
    if case .rule(let name) = initiator { "rule \(name): " } else { "" }
  }
}
