import GarageCore
import JSON
import Platform
import TextKit

/// A watcher's end of its socket. Of several watchers, one serves and the others stand by.
final class ReadingServer {
  private static let timeout: Seconds = 5

  private let monitor: Monitor
  private let socket: WatcherSocket
  private var paths: Paths
  private var path: String
  private var leaderLock: LeaderLock
  private var listener: Listener?
  private var tick: EventLoop.Registration?

  private var workspace: Workspace { monitor.workspace }

  init(_ monitor: Monitor, at socket: WatcherSocket) {
    self.monitor = monitor
    self.socket = socket
    paths = monitor.workspace.paths
    path = socket.path(in: monitor.workspace)
    leaderLock = LeaderLock(Paths.lock(for: path))
  }

  func start() {
    tick = workspace.loop.every(EventLoop.tick) { [self] in listen() }
    monitor.events.listen { [self] in
      if case .connection = $0 { leaderLock.isDegraded = monitor.isCutOff }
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
    if leaderLock.isHeld { File.remove(path) }
    leaderLock.release()
  }

  private func listen() {
    guard listener == nil || !leaderLock.isHeld || paths != workspace.paths else { return }
    withdraw()
    (paths, path) = (workspace.paths, socket.path(in: workspace))
    leaderLock = LeaderLock(Paths.lock(for: path))
    leaderLock.isDegraded = monitor.isCutOff
    do throws(SystemError) {
      guard try leaderLock.claim() else { return }
      listener = try Listener(path: path, on: workspace.loop) { [self] in serve($0) }
    } catch {
      workspace.warnOfStateFolder(error)
    }
  }

  private func serve(_ stream: ByteStream) {
    stream.readJSON(timeout: Self.timeout, on: workspace.loop) { [self] question in
      guard let keys = question?.array?.compactMap(\.string) else { return stream.close() }
      let wanted = Set(keys)
      let links = Set(known(among: wanted).flatMap(\.device.links))
      let limit = workspace.loop.after(Self.timeout) { stream.close() }
      // A slow answer is the asker's to give up on: it must not cost the watcher its link.
      monitor.roundTrip(links, timeout: nil) { [self] in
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
      let key = device.readingKey(linkName: workspace.name(of:))
      guard keys.contains(key), device.links.allSatisfy({ monitor.state(of: $0) == .up }) else {
        return nil
      }
      return monitor.house.sharedReading(of: device.name, at: .now).map { (key, device, $0) }
    }
  }
}
