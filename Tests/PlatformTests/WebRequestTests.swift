import GarageSimulator
import Glibc
import Platform
import SystemKit
import TestKit
import Testing
import TextKit

@Suite(.enabled(if: ChildProcess.locate("curl") != nil)) struct WebRequestTests {
  private typealias Outcome = Result<WebRequest.Reply, WebRequest.Fault>

  private func exchange(
    _ answer: WebServer.Answer?, headers: [String: String] = [:], body: String? = nil,
    timeout: Seconds = 60
  ) throws -> (outcome: Outcome, seen: [WebServer.Request]) {
    let loop = EventLoop()
    var seen: [WebServer.Request] = []
    let server = try WebServer(on: loop) {
      seen.append($0)
      return answer ?? .silence
    }
    defer { server.close() }
    if answer == nil { server.close() }
    // The test runner's other threads can swallow the real signal.
    let nudge = loop.every(0.02) { raise(SIGCHLD) }
    defer { nudge.cancel() }
    let address = try #require(WebAddress(server.url + "/secret/[1-2]"))
    let request = WebRequest(
      address, headers: headers, body: body, timeout: timeout, replyLimit: 1000)
    let outcome: Outcome = loop.wait { request.send(using: loop.system.processes, done: $0) }
    return (outcome, seen)
  }

  private func failure(_ outcome: Outcome) throws -> WebRequest.Fault {
    try #require(thrown(WebRequest.Fault.self) { try outcome.get() })
  }

  @Test func textStaysText() throws {
    let body = "@file \"quoted\" \\n é\r\nsecond line\t"
    let (outcome, seen) = try exchange(
      .reply(status: 201, body: "fine"), headers: ["Title": "a\r\nOther: b"], body: body)
    #expect(try outcome.get().status == 201)
    #expect(try outcome.get().body == Array("fine".utf8))
    #expect(seen.map(\.body) == [body])
    #expect(seen.map(\.path) == ["/secret/[1-2]"])
    #expect(seen.first?.method == "POST")
    #expect(seen.first?.headers["title"] == #"a\r\nOther: b"#)
  }

  @Test func aRedirectIsNotFollowed() throws {
    let redirect = "HTTP/1.1 302 -\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n"
    let (outcome, seen) = try exchange(.raw(Array(redirect.utf8)))
    #expect(try outcome.get().status == 302)
    #expect(seen.map(\.method) == ["GET"])
  }

  @Test func aClosedPortReceivedNothing() throws {
    let failure = try failure(exchange(nil, body: "x").outcome)
    #expect(failure.reason == "the connection could not be made")
    #expect(!failure.mayHaveArrived)
  }

  @Test func silenceEndsAtTheDeadline() throws {
    let (outcome, seen) = try exchange(.silence, body: "x", timeout: 0.5)
    #expect(try failure(outcome).reason == "there was no answer within 0.5 s")
    #expect(try failure(outcome).mayHaveArrived || seen.isEmpty)
  }

  @Test(arguments: [
    ("HTTP/1.1 200 -\r\n\r\n" + String(repeating: "x", count: 5000), "larger than 1000 bytes"),
    ("HTTP/1.1 200 -\r\nContent-Length: 9\r\n\r\nabc", "broke off"),
    ("hello there\r\n", "not HTTP"),
  ])
  func aBadReplyIsNamed(reply: String, words: String) throws {
    let failure = try failure(exchange(.raw(Array(reply.utf8))).outcome)
    #expect(failure.reason.hasSuffix(words))
    #expect(failure.mayHaveArrived)
  }
}

@Suite struct WebAddressTests {
  @Test(arguments: [
    ("http://127.0.0.1:80/a", true), ("HTTP://LocalHost", true), ("http://[::1]:8080", true),
    ("http://127.0.0.1.example/", false), ("http://localhost@host.example/", false),
    ("http://host.example#@localhost", false),
  ])
  func tellsLoopback(text: String, isLoopback: Bool) {
    #expect(WebAddress(text)?.isLoopback == isLoopback)
  }

  @Test(arguments: ["", "host", "ftp://host", "http://", "http://a b", "http://a:x", "http://a:0"])
  func refuses(text: String) { #expect(WebAddress(text) == nil) }
}
