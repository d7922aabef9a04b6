import Platform
import SystemKit
import TestKit
import Testing
import TextKit

@Suite struct SocketTests {
  private func echo(_ stream: ByteStream) {
    stream.start(received: stream.send) { _ in }
  }

  private func roundTrip(_ bytes: [UInt8], through stream: ByteStream, on loop: EventLoop)
    -> [UInt8]
  {
    var answer: [UInt8] = []
    stream.start(received: { answer += $0 }, ended: { _ in })
    stream.send(bytes)
    loop.run { answer.count >= bytes.count || !stream.isOpen }
    stream.close()
    return answer
  }

  @Test func moreThanASocketHoldsArrivesInOrder() throws {
    let loop = EventLoop()
    let listener = try Listener(loopbackPort: 0, on: loop, accepted: echo)
    defer { listener.close() }
    let dialed = loop.wait { Dialer(host: "localhost", port: listener.port, on: loop, done: $0) }
    let bytes = Array(repeatElement(UInt8(0)...250, count: 4000).joined())
    #expect(roundTrip(bytes, through: try dialed.get(), on: loop) == bytes)
  }

  @Test func aClosedPortSaysSo() throws {
    let loop = EventLoop()
    let listener = try Listener(loopbackPort: 0, on: loop, accepted: echo)
    listener.close()
    let dialed = loop.wait { Dialer(host: "127.0.0.1", port: listener.port, on: loop, done: $0) }
    let failure = thrown(SystemError.self) { try dialed.get() }
    #expect(failure?.description == "connection refused")
  }

  @Test func aUnixSocketIsPrivateAndReplacesAStaleOne() throws {
    let loop = EventLoop()
    let path = "/tmp/garagectl-socket-test-\(ThisProcess.id)"
    defer { File.remove(path) }
    try Listener(path: path, on: loop, accepted: echo).close()
    let listener = try Listener(path: path, on: loop, accepted: echo)
    defer { listener.close() }
    #expect(File.info(path)?.permissions == 0o600)
    #expect(roundTrip([1, 2], through: try ByteStream(path: path, on: loop), on: loop) == [1, 2])
  }

  /// The second test case of RFC 2202.
  @Test func hmacIsOpenSSLs() {
    let digest = OpenSSL().hmacSHA1(
      key: Array("Jefe".utf8), message: Array("what do ya want for nothing?".utf8))
    #expect(
      digest?.map { $0.padded(to: 2, radix: 16) }.joined()
        == "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79")
  }
}
