import GarageSimulator
import JSON

/// A simulated brickd with all six Bricklets, wired to one door.
struct Brickd {
  final class Parts {
    let motor: DoorMotor
    let bricklets: [SimulatedBricklet]
    var daemon: SimulatedBrickd?
    var requests: [[UInt8]] = []

    init(travel: Double) {
      motor = DoorMotor(travelTime: travel)
      let uids = ["XYZ", "Gh4", "dX1", "Kp7", "io1", "io2"]
      bricklets = zip(SimulatedBricklet.Kind.allCases, uids).map { [motor] in
        SimulatedBricklet($0, uid: $1, wiredTo: motor)
      }
    }
  }

  let port: Int
  let parts: Backstage<Parts>

  init(secret: String? = nil, travel: Double = 0.2) throws {
    let port = try Socket.reserved().port
    self.port = port
    parts = try Backstage { loop in
      let parts = Parts(travel: travel)
      parts.daemon = try SimulatedBrickd(parts.bricklets, port: port, secret: secret, on: loop)
      return parts
    } close: {
      $0.daemon?.close()
    }
    try tamper { $1 }
  }

  /// A `relay` or `contact` of a config, with `keys` on top.
  func entry(_ uid: String, _ keys: JSONValue = [:]) -> JSONValue {
    let usual: JSONValue = ["host": "127.0.0.1", "port": JSONValue(port), "uid": .string(uid)]
    return usual.merging(keys)
  }

  /// Every pulse so far, as "UID CHANNEL MILLISECONDS".
  var pulses: [String] {
    get throws {
      try parts.with { parts in
        parts.bricklets.flatMap { part in
          part.pulses.map { "\(part.uid) \($0.channel) \($0.milliseconds)" }
        }
      }
    }
  }

  var requests: [[UInt8]] {
    get throws { try parts.with(\.requests) }
  }

  /// Has `change` replace the answer to each request.
  func tamper(_ change: @escaping (_ request: [UInt8], _ answer: [UInt8]) -> [UInt8]) throws {
    try parts.with { parts in
      parts.daemon?.tamper = { [unowned parts] in
        parts.requests.append($0)
        return change($0, $1)
      }
    }
  }
}
