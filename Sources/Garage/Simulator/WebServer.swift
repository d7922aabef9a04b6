import Platform
import SystemKit
import TextKit

/// Just enough of a web server for `curl` to talk to a simulated service, on loopback only.
package final class WebServer {
  package struct Request: Equatable {
    package let method: String
    package let path: String
    /// The names are in lower case.
    package let headers: [String: String]
    package let body: String
  }

  package enum Answer {
    case reply(status: Int, body: String)
    /// These bytes, whatever they are, and then the end of the connection.
    case raw([UInt8])
    case silence
  }

  private static let requestLimit: Int = 1 << 20
  private let listener: Listener

  /// Port 0 takes any that is free.
  package init(port: Int = 0, on loop: EventLoop, answer: @escaping (Request) -> Answer)
    throws(SystemError)
  {
    listener = try Listener(loopbackPort: port, on: loop) { stream in
      var bytes: [UInt8] = []
      stream.start { chunk in
        bytes += chunk
        guard bytes.count <= Self.requestLimit else { return stream.close() }
        guard let request = Self.request(in: bytes) else { return }
        bytes = []
        switch answer(request) {
        case .silence: return
        case .raw(let bytes): stream.send(bytes)
        case .reply(let status, let body):
          let head = "HTTP/1.1 \(status) -\r\nContent-Length: \(body.utf8.count)\r\n"
          stream.send(Array("\(head)Connection: close\r\n\r\n\(body)".utf8))
        }
        stream.closeWhenSent()
      } ended: { _ in
      }
    }
  }

  package var url: String { "http://127.0.0.1:\(listener.port)" }

  package func close() { listener.close() }

  /// Nil while the request is incomplete.
  private static func request(in bytes: [UInt8]) -> Request? {
    guard let gap = bytes.indices.first(where: { bytes[$0...].starts(with: "\r\n\r\n".utf8) })
    else { return nil }
    let lines = String(decoding: bytes[..<gap], as: UTF8.self).split(separator: "\r\n" as Character)
    var headers: [String: String] = [:]
    for line in lines.dropFirst() {
      let name = line.prefix { $0 != ":" }
      headers[name.lowercased()] = line.dropFirst(name.count + 1).trimmed()
    }
    let body = bytes[(gap + 4)...]
    guard let words = lines.first?.split(separator: " "), words.count == 3,
      body.count >= headers["content-length"].flatMap(Int.init) ?? 0
    else { return nil }
    return Request(
      method: String(words[0]), path: String(words[1]), headers: headers,
      body: String(decoding: body, as: UTF8.self))
  }
}
