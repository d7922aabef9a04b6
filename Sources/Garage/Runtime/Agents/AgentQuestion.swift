import GarageCore
import Platform
import TextKit

/// Asks an agent on one path after another, until a reply can be read.
package final class AgentQuestion<Answer> {
  private let agent: Agent
  private let subject: String
  private let deadline: Seconds
  private let workspace: Workspace
  private let read: ([UInt8]) -> Answer?
  private var done: ((Result<Answer, Failure>) -> Void)?
  private var child: ChildProcess?
  private let turn = ConcurrencyLimiter.Turn()
  private var waitLimit: EventLoop.Registration?
  /// The most telling of the replies so far.
  private var lastStatus = 404

  /// `done` runs once, and never before this returns.
  @discardableResult
  package init(
    to agent: Agent, about subject: String, paths: [String], deadline: Seconds,
    workspace: Workspace,
    read: @escaping ([UInt8]) -> Answer?, done: @escaping (Result<Answer, Failure>) -> Void
  ) {
    self.agent = agent
    self.subject = subject
    self.deadline = deadline
    self.workspace = workspace
    self.read = read
    self.done = done
    waitLimit = workspace.loop.at(deadline) { [self] in
      fail("\(agent) could not be asked in time, as other agents are slow to answer")
    }
    workspace.agentQuestions.enter(turn) { [self] in
      waitLimit?.cancel()
      workspace.loop.soon { self.ask(paths[...]) }
    }
  }

  func cancel() {
    done = nil
    child?.kill()
    waitLimit?.cancel()
    workspace.agentQuestions.leave(turn)
  }

  private func ask(_ paths: ArraySlice<String>) {
    guard done != nil else { return }
    guard let path = paths.first, let request = agent.request(path, deadline: deadline) else {
      return fail(reasonForNoAnswer)
    }
    workspace.trace?("asking \(agent) for \(path)")
    child = request.send(on: workspace.loop) { [self] result in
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
  func request(_ path: String, body: String? = nil, deadline: Seconds) -> WebRequest? {
    let timeout = max(0.1, ((deadline - Clock.uptime) * 10).rounded() / 10)
    return WebAddress("\(base.text)/\(id)\(path)").map {
      WebRequest(
        $0, headers: body == nil ? [:] : ["Content-Type": "application/json"], body: body,
        timeout: timeout)
    }
  }
}
