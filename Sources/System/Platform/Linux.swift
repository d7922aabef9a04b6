import Glibc
import SystemKit

extension EventLoop {
  /// The real system, running on this loop.
  public var system: System {
    let linux = Linux(loop: self)
    return System(
      scheduler: self, files: Disk(loop: self), processes: linux, network: linux, crypto: OpenSSL())
  }
}

private struct Linux: Processes, Network {
  let loop: EventLoop

  var id: Int32 { ThisProcess.id }
  var home: String { ThisProcess.home }

  var hostName: String {
    var name = [CChar](repeating: 0, count: 256)
    gethostname(&name, name.count - 1)
    return String(nulTerminated: name)
  }

  func variable(_ name: String) -> String? { ThisProcess.variable(name) }
  func locate(_ program: String) -> String? { ChildProcess.locate(program) }

  func isStopped(_ id: Int32) -> Bool { ProcessStatus(of: Int(id))?.isStopped ?? false }

  func wakeCount(of id: Int32) -> Int? {
    let status = (try? File.read("/proc/\(id)/status", limit: 65536)) ?? []
    return String(decoding: status, as: UTF8.self).split(separator: "\n").lazy
      .compactMap { $0.after(prefix: "voluntary_ctxt_switches:") }.first.flatMap {
        Int($0.trimmed())
      }
  }

  func run(_ launch: Launch, done: @escaping (ProgramResult) -> Void) -> Cancellable {
    do {
      return Cancellable(try ChildProcess(launch, on: loop, done: done).kill)
    } catch {
      loop.soon { done(ProgramResult(.notStarted(error))) }
      return Cancellable()
    }
  }

  func dial(_ host: String, port: Int, done: @escaping (Result<any Stream, SystemError>) -> Void)
    -> Cancellable
  {
    Cancellable(Dialer(host: host, port: port, on: loop) { done($0.map { $0 }) }.cancel)
  }

  func connect(toSocket path: String) throws(SystemError) -> any Stream {
    try ByteStream(path: path, on: loop)
  }

  func listen(onSocket path: String, accepted: @escaping (any Stream) -> Void) throws(SystemError)
    -> Cancellable
  {
    Cancellable(try Listener(path: path, on: loop, accepted: accepted).close)
  }
}
