import GarageCore

extension BrickdConnection.Fault {
  /// The cause and the way out, for the user.
  func failure(at daemon: Brickd) -> Failure {
    let place = "brickd at \(daemon)"
    let message =
      switch self {
      case .unreachable(let reason):
        "cannot reach \(place): \(reason); check the host and port, and that it is running"
      case .loginRefused: "\(place) refused the secret; check it against brickd.conf"
      case .wantsNoSecret: "\(place) hung up on the login; if it has no secret, remove yours"
      case .noDigest: "cannot log in to \(place): this machine's OpenSSL has no HMAC-SHA1"
      case .garbled: "\(daemon) sent something that is not Tinkerforge's protocol; check the port"
      case .silent: "\(place) did not answer in time; check the host, the port and the network"
      case .closed: "lost \(place): it closed the connection"
      }
    return Failure(.unreachable, message)
  }
}

extension Brickd {
  /// Without its secret, brickd ignores every request.
  var silenceAdvice: String { secret == nil ? ", and whether brickd wants a secret" : "" }
}
