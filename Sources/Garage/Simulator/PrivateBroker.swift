import Platform
import SystemKit
import TextKit

/// A Mosquitto child process on loopback, without persistence.
package final class PrivateBroker {
  package struct StartError: Error {
    package let message: String
  }

  package let port: Int
  private let loop: EventLoop
  private var child: Cancellable?
  private var exit: ProgramResult?

  /// Returns once the broker accepts connections. Its config file goes into `folder`.
  package init(in folder: String, timeout: Seconds, on loop: EventLoop) throws(StartError) {
    guard let program = ChildProcess.locate("mosquitto") else {
      throw StartError(message: "Mosquitto is not installed; try `sudo apt install mosquitto`")
    }
    self.loop = loop
    do {
      let probe = try Listener(loopbackPort: 0, on: loop) { _ in }
      port = probe.port
      probe.close()
    } catch {
      throw StartError(message: "cannot find a free port for Mosquitto: \(error)")
    }
    try start(program, settings: "\(folder)/mosquitto.conf")
    let deadline = Clock.uptime + timeout
    while !isListening {
      guard exit == nil, Clock.uptime < deadline else {
        stop()
        let errors = String(decoding: exit?.errors ?? [], as: UTF8.self).trimmed()
        throw StartError(message: "Mosquitto did not start: \(errors.quoted)")
      }
      loop.wait { done in loop.after(0.02) { done(()) } }
    }
  }

  /// Returns once the broker has exited.
  package func stop() {
    child?.cancel()
    loop.run { exit != nil }
  }

  private func start(_ program: String, settings path: String) throws(StartError) {
    // `user root` stops Mosquitto from changing its user, which would clear the death signal.
    let settings =
      "listener \(port) 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
      + "user root\nlog_type error\n"
    // setpriv makes the kernel kill the broker when this process dies, even by SIGKILL.
    let wrapper = ChildProcess.locate("setpriv").map { [$0, "--pdeathsig", "KILL"] } ?? []
    do {
      try File.replace(path, with: Array(settings.utf8), durably: false)
      let launch = Launch(wrapper + [program, "-c", path], timeout: nil)
      child = loop.system.processes.run(launch) {
        self.exit = $0
      }
    } catch {
      throw StartError(message: "cannot start Mosquitto: \(error)")
    }
  }

  private var isListening: Bool {
    let result = loop.wait { Dialer(host: "127.0.0.1", port: port, on: loop, done: $0) }
    return (try? result.get())?.close() != nil
  }
}
