import Platform
import TextKit

/// A Mosquitto of our own on loopback, which keeps nothing.
package final class PrivateBroker {
  package struct Failure: Error {
    package let message: String
  }

  package let port: Int
  private let loop: EventLoop
  private var child: ChildProcess?
  private var ending: ChildProcess.Result?

  /// Returns once it takes connections. Its settings go into `folder`.
  package init(in folder: String, timeout: Seconds, on loop: EventLoop) throws(Failure) {
    guard let program = ChildProcess.locate("mosquitto") else {
      throw Failure(message: "Mosquitto is not installed; try `sudo apt install mosquitto`")
    }
    self.loop = loop
    do {
      let probe = try Listener(loopbackPort: 0, on: loop) { _ in }
      port = probe.port
      probe.close()
    } catch {
      throw Failure(message: "cannot find a free port for Mosquitto: \(error)")
    }
    try start(program, settings: "\(folder)/mosquitto.conf")
    let deadline = Clock.uptime + timeout
    while !isListening {
      guard ending == nil, Clock.uptime < deadline else {
        stop()
        let words = String(decoding: ending?.errors ?? [], as: UTF8.self).trimmed()
        throw Failure(message: "Mosquitto did not start: \(words.quoted)")
      }
      loop.wait { done in loop.after(0.02) { done(()) } }
    }
  }

  /// Returns once it is gone.
  package func stop() {
    child?.kill()
    loop.run { ending != nil }
  }

  private func start(_ program: String, settings path: String) throws(Failure) {
    // A change of user, which Mosquitto makes when root starts it, would undo setpriv.
    let settings =
      "listener \(port) 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
      + "user root\nlog_type error\n"
    // With this, the kernel ends the broker even if we are killed.
    let leash = ChildProcess.locate("setpriv").map { [$0, "--pdeathsig", "KILL"] } ?? []
    do {
      try File.replace(path, with: Array(settings.utf8), durably: false)
      child = try ChildProcess(leash + [program, "-c", path], timeout: nil, on: loop) {
        self.ending = $0
      }
    } catch {
      throw Failure(message: "cannot start Mosquitto: \(error)")
    }
  }

  private var isListening: Bool {
    let result = loop.wait { Dialer(host: "127.0.0.1", port: port, on: loop, done: $0) }
    return (try? result.get())?.close() != nil
  }
}
