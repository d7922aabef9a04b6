import GarageConfig
import GarageCore
import GarageLinks
import Mosquitto
import Platform
import SystemKit
import TextKit

/// Gets from a broker's URL to a connection that is subscribed, under one deadline.
///
/// It tries the host's addresses in turn. If a broker hangs up on pipelined subscriptions, or leaves
/// them unanswered, it makes a cautious attempt at the same address.
final class BrokerDialer {
  /// One way to the broker.
  private struct Route {
    var host: String
    /// Picks the address family when TLS must be given the name.
    var bindAddress: String?
  }

  typealias Outcome = Result<BrokerConnection, Failure>

  private let plan: BrokerConnection.Plan
  private let deadline: Seconds
  private let allowed: Seconds
  private var done: ((Outcome) -> Void)?
  private var options: MosquittoOptions
  private var routes: [Route] = []
  private var route: Route?
  /// Whether a cautious attempt is left to try on this route.
  private var mayFallBack = false
  private(set) var rejection: Rejection?
  private var attempts: [BrokerConnection] = []
  private var pending: [Cancellable] = []
  @AutoCancel private var connectCall: Cancellable?
  private var limit: Cancellable?
  private var passwordCommand: Cancellable?
  /// Why an address that took the connection failed. It says more than one that did not.
  private var hangUp: Failure?
  /// What did not happen, should the deadline pass before there is a connection.
  private var stall = "the password_command did not finish"

  private var broker: Broker { plan.broker }
  private var context: LinkContext { plan.connector.context }
  private var loop: EventLoop { plan.connector.loop }

  init(
    _ plan: BrokerConnection.Plan, as account: Account, deadline: Seconds,
    done: @escaping (Outcome) -> Void
  ) {
    self.plan = plan
    self.deadline = deadline
    self.done = done
    allowed = ((deadline - Clock.uptime) * 10).rounded() / 10
    options = MosquittoOptions(for: plan.broker, in: plan.connector.context.folder)
    options.username = account.username
    if let (last, isRetained) = plan.role?.lastWill {
      options.will = MosquittoMessage(
        topic: last.topic.name, payload: Array(last.payload.text.utf8), isRetained: isRetained)
    }
    options.pipelines = broker.pipelines && options.webSocketPath == nil && !plan.topics.isEmpty
    limit = loop.at(deadline) { [self] in timeOut() }
    loop.soon { [self] in
      guard self.done != nil else { return }
      passwordCommand = plan.connector.fetchPassword(of: account) { [self] result in
        switch result {
        case .failure(let failure): finish(.failure(failure))
        case .success(let password): lookUp(password: password)
        }
      }
    }
  }

  func cancel() {
    done = nil
    limit?.cancel()
    passwordCommand?.cancel()
    leaveRoute()
  }

  private func lookUp(password: String?) {
    guard done != nil else { return }
    options.password = password
    let host = broker.url.host
    guard broker.url.scheme != .unix, Address(numeric: host) == nil else {
      routes = [Route(host: host)]
      return tryNextRoute()
    }
    stall = "looking up \(host) did not finish"
    context.trace?("looking up \(host)")
    pending.append(
      Address.lookUp(host, on: loop) { [self] result in
        switch result {
        case .failure(let error):
          let advice = "check the broker's url and the network"
          finish(.failure(Failure(.unreachable, "cannot find \(host): \(error); \(advice)")))
        case .success(let addresses):
          routes = routes(to: addresses)
          tryNextRoute()
        }
      })
  }

  /// The library takes the name for TLS and for HTTP's Host header from the host that it dials.
  private func routes(to addresses: [Address]) -> [Route] {
    guard broker.url.scheme != .mqtt else { return addresses.map { Route(host: $0.text) } }
    let families = addresses.uniqued(by: \.isVersion6).map { $0.isVersion6 ? "::" : "0.0.0.0" }
    return families.map { Route(host: broker.url.host, bindAddress: $0) }
  }

  private func tryNextRoute() {
    leaveRoute()
    guard !routes.isEmpty else { return fail(.lookUpFailed, in: nil) }
    let route = routes.removeFirst()
    stall = "\(broker.url) did not take the connection"
    self.route = route
    mayFallBack = options.pipelines
    connect(by: route, options.pipelines ? .pipelined : .plain)
  }

  private func connect(by route: Route, _ manner: BrokerConnection.Manner) {
    context.trace?("connecting to \(route.host.escaped), port \(broker.url.port)")
    options.bindAddress = route.bindAddress
    if manner == .cautious { options.clientID = broker.clientID.forNewConnection() }
    let client: MosquittoClient
    do { client = try MosquittoClient(options) } catch { return fail(error, in: nil) }
    let connect = { [port = broker.url.port] () -> MosquittoError? in
      do throws(MosquittoError) { try client.connect(host: route.host, port: port) } catch {
        return error
      }
      return nil
    }
    let proceed = { [self] (error: MosquittoError?) in
      if let error { fail(error, in: nil) } else { follow(client, manner) }
    }
    // Given a name, the library looks it up again, and that can block.
    guard route.bindAddress != nil else { return proceed(connect()) }
    do {
      connectCall = try loop.offload(connect, done: proceed)
    } catch {
      fail(.system(error.code), in: nil)
    }
  }

  private func follow(_ client: MosquittoClient, _ manner: BrokerConnection.Manner) {
    let attempt = BrokerConnection(client, plan, manner) { [self] attempt, error in
      attempts.removeAll { $0 === attempt }
      if let error { fail(error, in: attempt) } else { finish(.success(attempt)) }
    }
    attempts.append(attempt)
    if mayFallBack { awaitProgress(of: attempt) }
    guard manner != .cautious, !routes.isEmpty else { return }
    // An address that swallows packets must leave time for the others.
    let share = min(2, (deadline - Clock.uptime) / Seconds(routes.count + 1))
    let socket = SocketOptions(client.descriptor)
    pending.append(
      loop.after(share) { [self] in
        if attempts.first === attempt, !socket.isConnected { tryNextRoute() }
      })
  }

  /// A broker that ignores early packets looks like a slow one. So the attempt goes on beside the
  /// next one, and the first to be up wins.
  private func awaitProgress(of attempt: BrokerConnection) {
    let timeout = min(3, allowed / 3)
    let start = attempt.stage == .connecting ? Clock.uptime : attempt.lastProgress
    pending.append(
      loop.at(start + timeout) { [self] in
        // After the loop has read what came in the meantime.
        loop.soon { [self] in
          guard attempts.last === attempt else { return }
          if attempt.stage == .connecting || attempt.lastProgress > start {
            awaitProgress(of: attempt)
          } else {
            _ = fallBack()
          }
        }
      })
  }

  private func fallBack() -> Bool {
    guard let route, mayFallBack else { return false }
    mayFallBack = false
    context.trace?("trying again, with no subscription before the login is answered")
    connect(by: route, .cautious)
    return true
  }

  /// `attempt` is nil if there was no socket yet.
  private func fail(_ error: MosquittoError, in attempt: BrokerConnection?) {
    let failure = failure(for: error, in: attempt)
    switch error {
    // An MQTT 5 broker can end the session over a topic that the ACL denies.
    case .loginRefused where plan.role != nil && attempt?.stage == .subscribing, .closed,
      .malformed,
      .refused:
      // An attempt that has been followed by another has had its fallback.
      if attempt != nil, attempts.isEmpty, fallBack() { return }
      // Only a cautious attempt can tell at which topic it happened.
      if hangUp == nil || attempt?.manner != .pipelined { hangUp = failure }
      rejection = .hangUp
    case .system, .lookUpFailed: break
    default:
      rejection = error == .versionRefused ? .version : nil
      return finish(.failure(failure))
    }
    // The other attempt may still succeed.
    guard attempts.isEmpty, connectCall?.isActive != true else { return }
    if routes.isEmpty { finish(.failure(hangUp ?? failure)) } else { tryNextRoute() }
  }

  private func failure(for error: MosquittoError, in attempt: BrokerConnection?) -> Failure {
    let wasConnected = attempt?.stage == .subscribing
    var failure = error.failure(at: broker, options: options, wasConnected: wasConnected)
    if wasConnected, attempt?.manner == .cautious,
      let topic = attempt?.subscriptions.oldestUnanswered
    {
      failure.message +=
        " at the subscription to \(topic.escaped); check that it takes such a topic, its ACLs,"
        + " and its limits"
    }
    return failure
  }

  private func timeOut() {
    var advice = broker.speaksVersion5 ? ", or try protocol 3.1.1" : ""
    switch attempts.map(\.stage).max() {
    case nil, .connecting: if let hangUp { return finish(.failure(hangUp)) }
    case .loggingIn:
      let step = options.tls == nil ? "the login" : "TLS and the login"
      stall = "\(broker.url) took the connection, but did not answer \(step)"
    case .subscribing, .up:
      (stall, advice) = ("\(broker.url) took the login, but did not answer the subscription", "")
    }
    let message =
      "\(stall) within \(allowed.durationText); check the broker and the network\(advice)"
    finish(.failure(Failure(.unreachable, message)))
  }

  private func leaveRoute() {
    for registration in pending { registration.cancel() }
    for attempt in attempts { attempt.close() }
    (pending, attempts) = ([], [])
    mayFallBack = false
    connectCall = nil
  }

  private func finish(_ outcome: Outcome) {
    let done = done
    cancel()
    done?(outcome)
  }
}
