import GarageCore
import SystemKit
import TextKit

/// Asks an agent on one path after another, until a reply can be read.
package final class AgentQuestion<Answer> {
  private let agent: Agent
  private let subject: String
  private let deadline: Seconds
  private let context: LinkContext
  private let read: ([UInt8]) -> Answer?
  private var done: ((Result<Answer, Failure>) -> Void)?
  private var child: Cancellable?
  private let turn = ConcurrencyLimiter.Turn()
  private var waitLimit: Cancellable?
  /// The last HTTP status other than 404, which says the least.
  private var lastStatus = 404

  /// `done` runs once, and never before this returns.
  @discardableResult
  package init(
    to agent: Agent, about subject: String, paths: [String], deadline: Seconds,
    context: LinkContext,
    read: @escaping ([UInt8]) -> Answer?, done: @escaping (Result<Answer, Failure>) -> Void
  ) {
    self.agent = agent
    self.subject = subject
    self.deadline = deadline
    self.context = context
    self.read = read
    self.done = done
    waitLimit = context.scheduler.at(deadline) { [self] in
      fail("\(agent) could not be asked in time, as other agents are slow to answer")
    }
    context.webRequests.enter(turn) { [self] in
      waitLimit?.cancel()
      context.scheduler.soon { self.ask(paths[...]) }
    }
  }

  func cancel() {
    done = nil
    child?.cancel()
    waitLimit?.cancel()
    context.webRequests.leave(turn)
  }

  private func ask(_ paths: ArraySlice<String>) {
    guard done != nil else { return }
    guard let path = paths.first,
      let request = agent.request(path, timeout: deadline - context.scheduler.uptime)
    else {
      return fail(reasonForNoAnswer)
    }
    context.trace?("asking \(agent) for \(path)")
    child = request.send(using: context.system.processes) { [self] result in
      switch result {
      case .failure(let failure): fail("cannot reach \(agent): \(failure.reason)")
      case .success(let reply):
        if reply.isSuccess, let answer = read(reply.body) { return finish(.success(answer)) }
        if reply.status != 404 { lastStatus = reply.status }
        if reply.isSuccess || reply.status == 404 { ask(paths.dropFirst()) } else { ask([]) }
      }
    }
  }

  private var reasonForNoAnswer: String {
    switch lastStatus {
    case 404: "\(agent) is not there, or does not tell its \(subject); check its agent_id"
    case 200..<300: "\(agent) told its \(subject) in a form that is not known"
    case 300..<400: "\(agent) answered with a redirect, which is never followed; check base_url"
    default: "\(agent) answered with HTTP status \(lastStatus)"
    }
  }

  private func fail(_ message: String) { finish(.failure(Failure(.unreachable, message))) }

  private func finish(_ result: Result<Answer, Failure>) {
    let done = done
    child = nil
    cancel()
    done?(result)
  }
}

extension Agent {
  func request(_ path: String, body: String? = nil, timeout: Seconds) -> WebRequest? {
    WebAddress("\(base.text)/\(id)\(path)").map {
      WebRequest(
        $0, headers: body == nil ? [:] : ["Content-Type": "application/json"], body: body,
        timeout: max(0.1, (timeout * 10).rounded() / 10))
    }
  }
}
