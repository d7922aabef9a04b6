import Mosquitto
import Platform
import SystemKit

/// One MQTT connection, driven by the event loop.
final class BrokerSession {
  let client: MosquittoClient
  private var registrations: [Cancellable] = []

  init(
    to broker: Simulation.Broker, will: MosquittoMessage?, on loop: EventLoop,
    handle: @escaping (MosquittoEvent) -> Void
  ) throws(MosquittoError) {
    var options = broker.options
    options.clientID = nil
    options.will = will
    let client = try MosquittoClient(options)
    try client.connect(host: broker.host, port: broker.port)
    self.client = client
    let interest = { () -> EventLoop.Readiness in
      client.wantsWrite ? [.readable, .writable] : .readable
    }
    registrations = [
      loop.watch(client.descriptor, for: interest) { readiness in
        client.process(isBroken: readiness.contains(.broken)).forEach(handle)
        SocketOptions(client.descriptor).acknowledgeAtOnce()
      },
      loop.every(1) { client.keepAlive().forEach(handle) },
    ]
  }

  /// Unless `cleanly`, no DISCONNECT is sent, so the broker publishes the will.
  func end(cleanly: Bool) {
    for registration in registrations { registration.cancel() }
    if cleanly { client.disconnect() }
  }
}
