import GarageCore
import SystemKit

/// Writes lines that may come in storms to the log, and sums up what `Crowd` holds back.
final class CrowdedLog {
  private let workspace: Workspace
  private var crowd: Crowd
  @AutoCancel private var timer: Cancellable?

  init(of noun: String, in workspace: Workspace) {
    self.workspace = workspace
    crowd = Crowd(of: noun)
  }

  func add(_ line: String, kind: String) {
    guard !crowd.admits(kind, at: workspace.system.scheduler.uptime) else {
      return workspace.log.add(line)
    }
    if timer == nil { awaitCalm() }
  }

  func sumUp() {
    timer = nil
    if let summary = crowd.summary() { workspace.log.add(summary) }
  }

  private func awaitCalm() {
    let scheduler = workspace.system.scheduler
    timer = scheduler.at(crowd.deadline) { [self] in
      crowd.deadline <= scheduler.uptime ? sumUp() : awaitCalm()
    }
  }
}
