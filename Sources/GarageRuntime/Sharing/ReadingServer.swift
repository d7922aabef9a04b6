import GarageCore
import JSON
import Platform
import TextKit

/// A watcher's end of its socket. Of several watchers, one serves and the others stand by.
final class ReadingServer {
  private static let patience: Seconds = 5

  private let monitor: Monitor
  private let socket: WatcherSocket
  private var places: Places
  private var path: String
  private var duty: Duty
  private var listener: Listener?
  private var tick: EventLoop.Registration?

  private var context: Context { monitor.context }

  init(_ monitor: Monitor, at socket: WatcherSocket) {
    self.monitor = monitor
    self.socket = socket
    places = monitor.context.places
    path = socket.path(in: monitor.context)
    duty = Duty(Places.lock(for: path))
  }

  func start() {
    tick = context.loop.every(EventLoop.tick) { [self] in listen() }
    monitor.events.listen { [self] in
      if case .connection = $0 { duty.isHampered = monitor.isCutOff }
    }
    listen()
  }

  func finish() {
    tick?.cancel()
    withdraw()
  }

  private func withdraw() {
    listener?.close()
    listener = nil
    if duty.isHeld { File.remove(path) }
    duty.release()
  }

  private func listen() {
    guard listener == nil || !duty.isHeld || places != context.places else { return }
    withdraw()
    (places, path) = (context.places, socket.path(in: context))
    duty = Duty(Places.lock(for: path))
    duty.isHampered = monitor.isCutOff
    do throws(SystemError) {
      guard try duty.claim() else { return }
      listener = try Listener(path: path, on: context.loop) { [self] in serve($0) }
    } catch {
      context.warnOfStateFolder(error)
    }
  }

  private func serve(_ stream: ByteStream) {
    stream.readJSON(patience: Self.patience, on: context.loop) { [self] question in
      guard let keys = question?.array?.compactMap(\.string) else { return stream.close() }
      let wanted = Set(keys)
      let links = Set(known(among: wanted).flatMap(\.device.links))
      let limit = context.loop.after(Self.patience) { stream.close() }
      // A slow answer is the asker's to give up on: it must not cost the watcher its link.
      monitor.prove(links, patience: nil) { [self] in
        limit.cancel()
        monitor.advance()
        stream.send(line: answer(for: wanted, proved: links))
        stream.closeWhenSent()
      }
    }
  }

  private func answer(for keys: Set<String>, proved links: Set<LinkID>) -> JSONValue {
    .object(
      known(among: keys).filter { $0.device.links.isSubset(of: links) }
        .map { JSONMember($0.key, $0.reading.json(coder: .now)) })
  }

  private func known(among keys: Set<String>) -> [(
    key: String, device: Device, reading: WatcherReading
  )] {
    monitor.house.devices.compactMap { device in
      let key = device.readingKey(linkName: context.name(of:))
      guard keys.contains(key), device.links.allSatisfy({ monitor.state(of: $0) == .up }) else {
        return nil
      }
      return monitor.house.sharedReading(of: device.name, at: .now).map { (key, device, $0) }
    }
  }
}
