import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct TLSTests {
  let authority: Authority

  init() throws { authority = try Authority() }

  private func home(_ options: Broker.Options, keys: JSONValue = [:]) throws -> Home {
    let home = try Home(broker: options)
    try configure(home, port: home.broker.port, keys: keys)
    return home
  }

  private func configure(_ home: Home, port: Int, keys: JSONValue = [:]) throws {
    let trust: JSONValue = ["ca_file": .string(authority.file)]
    try home.configure(
      ["broker": trust.merging(keys), "doors": [home.door().entry()]],
      url: "mqtts://localhost:\(port)")
  }

  private func failure(_ home: Home) throws -> String {
    let status = try home.start("status", "left", "--timeout", "50")
    #expect([2, 4].contains(try status.wait()) && status.errors.lines.count == 1, "\(status)")
    #expect(try home.broker.clientIDs == [], "it never falls back to plain text")
    return status.errors.replacing(/:\d+/, with: "")
  }

  @Test func sixFaultsHaveSixMessages() throws {
    let messages = try [
      home(.init(certificate: Authority().issue())),
      home(.init(certificate: authority.issue(names: "DNS:other.invalid"))),
      home(.init(certificate: authority.issue(.expired))),
      home(.init(certificate: authority.issue(.notYetValid))),
      home(.init(), keys: ["ca_file": "~/missing.pem"]),
      home(.init()),
    ].map(failure)
    #expect(Set(messages).count == 6, "\(messages)")
    #expect(messages[2].contains("expired") && messages[4].contains("missing.pem"))
  }

  @Test func theSystemsAuthoritiesDoNotTrustAPrivateOne() throws {
    let home = try Home(broker: .init(certificate: authority.issue()))
    try home.configure(["doors": [home.door().entry()]])
    #expect(try failure(home).contains("ca_file"))
  }

  @Test func aClientCertificateIsShownAndChecked() throws {
    let options = try Broker.Options(certificate: authority.issue(), clientAuthority: authority)
    let showing = { (certificate: Authority.Certificate) in
      try home(
        options,
        keys: ["cert_file": .string(certificate.file), "key_file": .string(certificate.keyFile)])
    }
    try showing(authority.issue()).run("open", "left")
    let messages = try [home(options), showing(Authority().issue())].map(failure)
    // The broker's reason is lost if its hang-up overtakes our login, but the hint must not be.
    #expect(messages.allSatisfy { $0.contains("client certificate") }, "\(messages)")
  }

  @Test(.notEmulated("the emulator takes processor time of its own"))
  func aConnectThatIsStillPendingCompletesWithoutSpinning() throws {
    let home = try Home(broker: .init(certificate: authority.issue()))
    let proxy = try home.proxy(stalled: true)
    try configure(home, port: proxy.port)
    let watcher = Watcher(child: try home.start("watch", "--json"))
    try watcher.expectConnection("connecting")
    let before = try watcher.child.processorTime
    letPass(2)
    #expect(try watcher.child.processorTime - before < 0.3)
    proxy.admit()
    try watcher.expect("left", "closed")
    try home.run("open", "left")
  }

  @Test func aOneShotReadOutlastsAPendingConnect() throws {
    let home = try Home(broker: .init(certificate: authority.issue()))
    let proxy = try home.proxy(stalled: true)
    try configure(home, port: proxy.port)
    let status = try home.start("status", "left", "--timeout", "50")
    try waitUntil("the connect to be pending") {
      try Socket.connections(toPort: proxy.port).contains { $0.isPending }
    }
    proxy.admit()
    #expect(try status.expect(exit: 0).output == "closed\n")
  }

  @Test func aClosedPortIsRefusedRatherThanAwaited() throws {
    let home = try Home()
    try configure(home, port: Socket.reserved().port)
    #expect(try failure(home).contains("refused"))
  }
}
