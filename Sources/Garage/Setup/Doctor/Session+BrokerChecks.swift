import GarageConfig
import Platform
import SystemKit
import TextKit

extension Session {
  /// Goes the way to the broker step by step, and stops at the first fault.
  package func checkBroker(deadline: Seconds) -> [Diagnosis] {
    let config = workspace.config
    guard let url = config.broker?.url else {
      let isNeeded =
        config.devices.isEmpty || config.devices.contains { $0.links.contains(.broker) }
      let advice = "none is set; run `garagectl broker mqtt://HOST`"
      return isNeeded ? [Diagnosis(.fault, "broker", advice)] : []
    }
    var results: [Diagnosis] = []
    if url.scheme != .unix, Address(numeric: url.host) == nil {
      results.append(checkName(url.host, deadline: deadline))
      guard results[0].level == .ok else { return results }
    }
    if let failure = tryLogin(deadline: deadline) {
      return results + [Diagnosis(.fault, "broker", failure.message)]
    }
    let username = config.account.username
    if url.scheme.usesTLS {
      results.append(Diagnosis(.ok, "TLS", "the certificate is trusted, and is for \(url.host)"))
    } else if url.scheme != .unix, username != nil,
      !HostAndPort.isLoopback(url.host)
    {
      let advice = "use \(url.scheme.rawValue)s:// if you can"
      results.append(Diagnosis(.note, "TLS", "the password travels in plain text; \(advice)"))
    }
    if let warning = config.broker?.clientIDWarning {
      results.append(Diagnosis(.note, "client id", warning))
    }
    let visitor = username.map { "as \($0.quoted)" } ?? "without a user name"
    return results + [Diagnosis(.ok, "login", "\(url) lets us in \(visitor)")]
  }

  private func checkName(_ host: String, deadline: Seconds) -> Diagnosis {
    var pending: [Cancellable] = []
    defer { for registration in pending { registration.cancel() } }
    func fault(_ reason: String) -> Diagnosis {
      Diagnosis(
        .fault, "look-up", "cannot find \(host): \(reason); check the broker's url and the network")
    }
    return loop.wait { done in
      pending = [
        loop.at(deadline) { done(fault("no answer in time")) },
        Address.lookUp(host, on: loop) { result in
          switch result {
          case .failure(let error): done(fault(error.description))
          case .success(let found):
            let addresses = found.map(\.text).listed(conjunction: "and")
            done(Diagnosis(.ok, "look-up", "\(host) is \(addresses)"))
          }
        },
      ]
    }
  }
}
