import GarageCore
import ImpAgent
import SystemKit
import TextKit

/// An agent as a link. There is no connection: it is up for as long as each poll is answered.
final class AgentLink: Link {
  private static let replyTime: Seconds = 10

  private let agent: Agent
  private var app: AgentApp?
  private let apps: AppsFile
  private var appsFault: String?
  private let context: LinkContext
  private var report: ((LinkEvent) -> Void)?
  private var question: AgentQuestion<AgentStatus>?
  @AutoCancel private var timer: Cancellable?
  private var command: (child: Cancellable, done: (Delivery) -> Void)?
  /// Those who wait for the next status that is asked for.
  private var roundTrips: [() -> Void] = []
  /// The status that brings the link up also serves as its first round trip.
  private var isComingUp = false

  init(to agent: Agent, context: LinkContext) throws(Failure) {
    self.agent = agent
    self.context = context
    apps = AppsFile(in: context.folder, files: context.system.files)
    app = try apps.app(of: agent)
  }

  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    self.report = report
    ask(deadline: deadline) { [self] status in
      isComingUp = true
      report(.up)
      isComingUp = false
      deliver(status)
    }
  }

  func listen(to topics: [String], renewing: Set<String>) {
    if !renewing.isEmpty { roundTrip(timeout: nil) {} }
  }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    guard !isComingUp else { return context.scheduler.soon(done) }
    roundTrips.append(done)
    if question == nil { poll(timeout: timeout ?? Self.replyTime) }
  }

  func request(_ publication: Publication) {}

  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    guard command == nil,
      let request = agent.request(
        publication.topic.name, body: publication.payload.text, timeout: Self.replyTime)
    else { return done(.notSent("\(agent) is still busy with the last command")) }
    let child = request.send(using: context.system.processes) { [self] result in
      command.take()?.done(delivery(after: result))
    }
    command = (child, done)
  }

  func close() {
    question.take()?.cancel()
    timer = nil
    report = nil
    roundTrips = []
    let pending = command.take()
    pending?.child.cancel()
    pending?.done(.uncertain)
  }

  private func delivery(after result: Result<WebRequest.Reply, WebRequest.Fault>) -> Delivery {
    switch result {
    case .success(let reply) where reply.isSuccess: .delivered
    case .success(let reply) where (300..<500).contains(reply.status):
      .notSent("\(agent) refused the command with HTTP status \(reply.status); check its app")
    case .failure(let failure) where !failure.mayHaveArrived:
      .notSent("cannot reach \(agent): \(failure.reason)")
    case .success, .failure: .uncertain
    }
  }

  private func poll(timeout: Seconds) {
    let waiting = roundTrips
    roundTrips = []
    followApps()
    ask(deadline: context.scheduler.uptime + timeout) { [self] status in
      deliver(status)
      for done in waiting where report != nil { done() }
    }
  }

  private func followApps() {
    do {
      (app, appsFault) = (try apps.app(of: agent), nil)
    } catch {
      guard error.message != appsFault else { return }
      appsFault = error.message
      report?(.warning("\(error.message) (\(agent.name) goes on with the last good one)"))
    }
  }

  private func ask(deadline: Seconds, answered: @escaping (AgentStatus) -> Void) {
    guard report != nil else { return }
    timer = nil
    let read = { [app] in AgentStatus(reply: $0, app: app) }
    question = AgentQuestion(
      to: agent, about: "status", paths: AgentStatus.paths(for: app), deadline: deadline,
      context: context, read: read
    ) { [self] result in
      question = nil
      switch result {
      case .success(let status): answered(status)
      case .failure(let failure):
        let report = report
        close()
        report?(.down(failure))
      }
    }
  }

  private func deliver(_ status: AgentStatus) {
    var controls: [String: String] = [:]
    for control in app?.controls ?? [] { controls[control.name] = control.value(in: status) }
    for message in agent.messages(isOnline: status.isOnline, controls: controls) {
      report?(.message(message))
    }
    guard report != nil, question == nil else { return }
    timer = context.scheduler.after(roundTrips.isEmpty ? agent.pollInterval : 0) { [self] in
      poll(timeout: Self.replyTime)
    }
  }
}
