import Mosquitto
import Platform
import SystemKit
import TextKit

/// Runs simulated devices on a broker, only on topics that are empty, and clears those at the
/// end. So a simulated device cannot be mistaken for a real one.
package final class Simulation: Wire {
  package struct Broker {
    let host: String
    let port: Int
    let options: MosquittoOptions

    /// Port 0 makes `host` the path of a Unix socket.
    package init(host: String, port: Int, options: MosquittoOptions = MosquittoOptions()) {
      self.host = host
      self.port = port
      self.options = options
    }
  }

  package enum Fault: Error, Equatable {
    case topicInUse(String)
    case topicRefused(String)
    case broker(MosquittoError)
    case timedOut
  }

  package enum Activity: Equatable {
    /// Every device has started, and the broker has its first reports.
    case ready
    case received(payload: String, topic: String)
    case published(payload: String, topic: String)
    /// The last event. There is no failure after a `stop`.
    case ended(Fault?)
  }

  private enum Phase {
    case checking
    case postingWills(missing: Int)
    case starting, running, clearing, ended
  }

  /// Some brokers send retained messages a little after their answer to a subscription.
  private static let retainedMessageDelay: Seconds = 0.1
  private static let clearingTimeout: Seconds = 2

  private let devices: [any SimulatedDevice]
  private let broker: Broker
  private let loop: EventLoop
  private let timeline: LoopTimeline
  private let report: (Activity) -> Void
  private var phase: Phase = .checking
  private var session: BrokerSession?
  /// One connection for each report topic, whose will clears the topic if this process is killed.
  private var willHolders: [BrokerSession] = []
  private var afterRoundTrip: [Int32: () -> Void] = [:]
  private var deadline: Cancellable?

  /// Starts to connect. `report` never runs before this returns.
  package init(
    _ devices: [any SimulatedDevice], broker: Broker, timeout: Seconds, on loop: EventLoop,
    report: @escaping (Activity) -> Void
  ) {
    self.devices = devices
    self.broker = broker
    self.loop = loop
    self.report = report
    timeline = LoopTimeline(loop)
    deadline = loop.after(timeout) { self.end(.timedOut) }
    loop.soon { self.session = self.connect(will: nil, handle: self.handle) }
  }

  /// Clears the devices' topics, and then reports `ended`.
  package func stop() {
    switch phase {
    case .checking, .postingWills: end(nil)
    case .starting, .running:
      phase = .clearing
      timeline.end()
      deadline?.cancel()
      deadline = loop.after(Self.clearingTimeout) { self.end(.timedOut) }
      for topic in reportTopics { send(Self.clearing(topic)) }
      roundTrip { self.end(nil) }
    case .clearing, .ended: break
    }
  }

  package var now: Seconds { timeline.now }

  package func after(_ delay: Seconds, _ action: @escaping () -> Void) {
    timeline.after(delay, action)
  }

  package func publish(_ payload: String, to topic: String, retained: Bool) {
    send(MosquittoMessage(topic: topic, payload: Array(payload.utf8), isRetained: retained))
    if case .running = phase { report(.published(payload: payload, topic: topic)) }
  }

  private var reportTopics: [String] { Set(devices.flatMap(\.reportTopics)).sorted() }
  private var allTopics: [String] { Set(reportTopics + devices.flatMap(\.commandTopics)).sorted() }

  private static func clearing(_ topic: String) -> MosquittoMessage {
    MosquittoMessage(topic: topic, payload: [], isRetained: true)
  }

  private func handle(_ event: MosquittoEvent) {
    switch event {
    case .connected:
      do { try session?.client.subscribe(allTopics) } catch { end(.broker(error)) }
    case .subscribed(_, let refused):
      if let index = refused.first(where: allTopics.indices.contains) {
        return end(.topicRefused(allTopics[index]))
      }
      roundTrip { self.after(Self.retainedMessageDelay, self.postWills) }
    case .unsubscribed(let id): afterRoundTrip.removeValue(forKey: id)?()
    case .message(let message): receive(message)
    case .oversizeMessage(let topic, _): if case .checking = phase { end(.topicInUse(topic)) }
    case .ended(let error): end(.broker(error))
    }
  }

  private func receive(_ message: MosquittoMessage) {
    switch phase {
    case .checking, .postingWills:
      if !message.payload.isEmpty { end(.topicInUse(message.topic)) }
    case .starting, .running:
      let listeners = devices.filter { $0.commandTopics.contains(message.topic) }
      let payload = String(decoding: message.payload, as: UTF8.self)
      if !listeners.isEmpty { report(.received(payload: payload, topic: message.topic)) }
      for device in listeners { device.receive(payload, on: message.topic) }
    case .clearing, .ended: break
    }
  }

  private func postWills() {
    phase = .postingWills(missing: reportTopics.count)
    if reportTopics.isEmpty { startDevices() }
    for topic in reportTopics {
      guard let holder = connect(will: Self.clearing(topic), handle: handleWillHolder) else {
        return
      }
      willHolders.append(holder)
    }
  }

  private func handleWillHolder(_ event: MosquittoEvent) {
    switch (event, phase) {
    case (.connected, .postingWills(missing: 1)): startDevices()
    case (.connected, .postingWills(let missing)): phase = .postingWills(missing: missing - 1)
    case (.ended(let error), _): end(.broker(error))
    default: break
    }
  }

  private func startDevices() {
    phase = .starting
    for device in devices { device.start(on: self) }
    roundTrip { [self] in
      guard case .starting = phase else { return }
      phase = .running
      deadline?.cancel()
      report(.ready)
    }
  }

  private func connect(will: MosquittoMessage?, handle: @escaping (MosquittoEvent) -> Void)
    -> BrokerSession?
  {
    if case .ended = phase { return nil }
    do {
      return try BrokerSession(to: broker, will: will, on: loop, handle: handle)
    } catch {
      end(.broker(error))
      return nil
    }
  }

  private func send(_ message: MosquittoMessage) {
    do { try session?.client.publish(message) } catch { end(.broker(error)) }
  }

  private func roundTrip(then action: @escaping () -> Void) {
    guard let session else { return }
    do {
      afterRoundTrip[try session.client.unsubscribe("garagectl/simulate/round-trip")] = action
    } catch {
      end(.broker(error))
    }
  }

  private func end(_ failure: Fault?) {
    let needsWills: Bool
    switch phase {
    case .ended: return
    // The topics may belong to a real device, so disconnect cleanly: the wills would clear them.
    case .checking, .postingWills: needsWills = false
    case .starting, .running, .clearing: needsWills = failure != nil
    }
    phase = .ended
    timeline.end()
    deadline?.cancel()
    session?.end(cleanly: true)
    for holder in willHolders { holder.end(cleanly: !needsWills) }
    (session, willHolders, afterRoundTrip) = (nil, [], [:])
    report(.ended(failure))
  }
}
