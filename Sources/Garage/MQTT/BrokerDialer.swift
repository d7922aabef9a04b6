import GarageConfig
import GarageCore
import Mosquitto
import Platform
import SystemKit
import TextKit

/// Gets from a broker's URL to a client that is logged in, under one deadline.
final class BrokerDialer {
  /// One way to the broker.
  private struct Route {
    var host: String
    /// Picks the address family when TLS must be given the name.
    var bindAddress: String?
  }

  typealias Outcome = Result<MosquittoClient, Failure>

  private let broker: Broker
  private let connector: Connector
  private let deadline: Seconds
  private let allowed: Seconds
  private var done: ((Outcome) -> Void)?
  private var options: MosquittoOptions
  private var routes: [Route] = []
  private var pending: [Cancellable] = []
  private var limit: Cancellable?
  private var passwordCommand: Cancellable?
  private var client: MosquittoClient?
  /// What did not happen, should the deadline pass now.
  private var stall = "the password_command did not finish"

  init(
    _ broker: Broker, as account: Account, by connector: Connector, deadline: Seconds,
    done: @escaping (Outcome) -> Void
  ) {
    self.broker = broker
    self.connector = connector
    self.deadline = deadline
    self.done = done
    allowed = ((deadline - Clock.uptime) * 10).rounded() / 10
    options = MosquittoOptions(for: broker, in: connector.context.folder)
    options.username = account.username
    limit = connector.loop.at(deadline) { [self] in timeOut() }
    connector.loop.soon { [self] in
      guard self.done != nil else { return }
      passwordCommand = account.fetchPassword(connector.context) { [self] result in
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
    endAttempt()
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
    connector.context.trace?("looking up \(host)")
    pending.append(
      Address.lookUp(host, on: connector.loop) { [self] result in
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

  private func routes(to addresses: [Address]) -> [Route] {
    guard options.tls != nil else { return addresses.map { Route(host: $0.text) } }
    var seen: Set<Bool> = []
    let families = addresses.filter { seen.insert($0.isVersion6).inserted }
      .map { $0.isVersion6 ? "::" : "0.0.0.0" }
    return families.map { Route(host: broker.url.host, bindAddress: $0) }
  }

  private func tryNextRoute() {
    endAttempt()
    guard !routes.isEmpty else { return fail(.lookUpFailed) }
    let route = routes.removeFirst()
    stall = "\(broker.url) did not take the connection"
    connector.context.trace?("connecting to \(route.host.escaped), port \(broker.url.port)")
    options.bindAddress = route.bindAddress
    let client: MosquittoClient
    do { client = try MosquittoClient(options) } catch { return fail(error) }
    let connect = { [port = broker.url.port] () -> MosquittoError? in
      do throws(MosquittoError) { try client.connect(host: route.host, port: port) } catch {
        return error
      }
      return nil
    }
    let proceed = { [self] (error: MosquittoError?) in error.map(fail) ?? awaitLogin(of: client) }
    // Given a name, the library looks it up again, and that can block.
    guard route.bindAddress != nil else { return proceed(connect()) }
    do {
      pending.append(try connector.loop.offload(connect, done: proceed))
    } catch {
      fail(.system(error.code))
    }
  }

  private func awaitLogin(of client: MosquittoClient) {
    self.client = client
    let socket = SocketOptions(client.descriptor)
    let interest = { () -> EventLoop.Readiness in
      socket.acknowledgeAtOnce()
      return client.wantsWrite ? [.readable, .writable] : .readable
    }
    pending.append(
      connector.loop.watch(client.descriptor, for: interest) { [self] readiness in
        let events = client.process(isBroken: !readiness.isDisjoint(with: .broken))
        if case .ended(let error) = events.last { return fail(error) }
        if events.contains(.connected) { finish(.success(client)) }
      })
    guard !routes.isEmpty else { return }
    // An address that swallows packets must leave time for the others.
    let share = min(2, (deadline - Clock.uptime) / Seconds(routes.count + 1))
    pending.append(
      connector.loop.after(share) { [self] in if !socket.isConnected { tryNextRoute() } })
  }

  private func fail(_ error: MosquittoError) {
    switch error {
    case .system where !routes.isEmpty, .lookUpFailed where !routes.isEmpty,
      .closed where !routes.isEmpty:
      tryNextRoute()
    default: finish(.failure(error.failure(at: broker, options: options, wasConnected: false)))
    }
  }

  private func timeOut() {
    if let client, SocketOptions(client.descriptor).isConnected {
      let step = options.tls == nil ? "the login" : "TLS and the login"
      stall = "\(broker.url) took the connection, but did not answer \(step)"
    }
    let advice = broker.speaksVersion5 ? ", or try protocol 3.1.1" : ""
    let message =
      "\(stall) within \(allowed.durationText); check the broker and the network\(advice)"
    finish(.failure(Failure(.unreachable, message)))
  }

  private func endAttempt() {
    for registration in pending { registration.cancel() }
    (pending, client) = ([], nil)
  }

  private func finish(_ outcome: Outcome) {
    let done = done
    cancel()
    done?(outcome)
  }
}
