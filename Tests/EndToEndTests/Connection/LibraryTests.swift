import Foundation
import GarageConfig
import GarageMQTT
import JSON
import Mosquitto
import Testing

/// What differs between versions of libmosquitto. `make test-all` runs these with two.
@Suite(.endToEnd) struct LibraryTests {
  private func libraryVersion(in home: Home) throws -> [Int] {
    let match = try #require(
      try home.run("--version").output.firstMatch(of: /libmosquitto ([\d.]+)/))
    return match.1.split(separator: ".").compactMap { Int($0) }
  }

  @Test(.enabled(if: ProcessInfo.processInfo.environment["GARAGECTL_LIBRARIES"] != nil))
  func theChosenLibraryIsTheOneInUse() throws {
    let home = try Home()
    try home.configure([:])
    let watcher = try home.start("watch", "--json")
    let folder = URL(filePath: home.environment["LD_LIBRARY_PATH"] ?? "").resolvingSymlinksInPath()
    try waitUntil("libmosquitto to be loaded from \(folder.path)") {
      try Child.run(["cat", "/proc/\(watcher.id)/maps"]).contains("\(folder.path)/libmosquitto.so")
    }
  }

  @Test func onlyACodeAboutOurOwnArgumentsIsAFaultOfTheConfig() throws {
    let broker = GarageConfig.Broker(url: try BrokerURL("mqtts://pi"))
    func failure(_ code: Int32) -> (code: Int32, message: String) {
      let failure = MosquittoError(code: code, errno: ECONNREFUSED)
        .failure(at: broker, options: MosquittoOptions(), wasConnected: false)
      return (failure.code.rawValue, failure.message)
    }
    for code in [Int32](1...33) + [Int32](128...162) {
      #expect(failure(code).code == ([3, 9].contains(code) ? 2 : 4), "\(code): \(failure(code))")
    }
    let causes: [Int32: String] = [
      8: "hung up", 14: "connection refused", 15: "cannot find", 19: "stopped answering",
      23: "TLS with", 25: "max_packet_size", 27: "stopped answering", 28: "Retain not supported",
      132: "protocol", 133: "client_id", 134: "login", 137: "Server busy", 142: "another client",
    ]
    for (code, cause) in causes { #expect(failure(code).message.contains(cause), "\(code)") }
  }

  @Test(arguments: ["127.0.0.1", "localhost"])
  func aTLSBrokerThatIsDownIsUnreachable(host: String) throws {
    let home = try Home()
    try home.configure(
      ["sensors": [["name": "t"]]], url: "mqtts://\(host):\(Socket.reserved().port)")
    let errors = try home.run("status", "--timeout", "50", exits: 4).errors
    #expect(errors.contains("cannot reach") && errors.contains("refused"))
  }

  @Test(arguments: [false, true])
  func webSocketsWorkFrom21AndSaySoBefore(usesTLS: Bool) throws {
    let (authority, port) = try (Authority(), Socket.reserved().port)
    let certificate = try authority.issue()
    let tls = usesTLS ? ["certfile \(certificate.file)", "keyfile \(certificate.keyFile)"] : []
    let listener = ["listener \(port) 127.0.0.1", "protocol websockets", "allow_anonymous true"]
    let isNew = try !libraryVersion(in: Home()).lexicographicallyPrecedes([2, 1])
    let home = try Home(
      broker: .init(settings: isNew ? listener + tls + ["socket_domain ipv4"] : []))
    let door = try home.door()
    try home.configure(
      ["broker": usesTLS ? ["ca_file": .string(authority.file)] : [:], "doors": [door.entry()]],
      url: "\(usesTLS ? "wss" : "ws")://localhost:\(port)")
    guard isNew else {
      for words in [["status"], ["open", "left"], ["watch"], ["discover"]] {
        #expect(try home.run(words, exits: 2).errors.contains("needs libmosquitto 2.1"))
      }
      #expect(try home.run("broker", "--keep-alive", "9").errors.contains("needs libmosquitto 2.1"))
      return
    }
    #expect(try home.run("status", "left").output == "closed\n")
    let watcher = try home.watch()
    try home.run("open", "left")
    try watcher.expect("left", "open")
    #expect(try door.presses == ["OPEN"])
  }

  @Test func aWebSocketURLHasAPathAndNothingThatCouldReachAHeader() throws {
    #expect(try BrokerURL("ws://pi").description == "ws://pi:80/mqtt")
    #expect(try BrokerURL("WSS://[::1]/").description == "wss://[::1]:443/")
    #expect(try BrokerURL("wss://pi:8884/a/ws").webSocketPath == "/a/ws")
    let long = "ws://pi/" + String(repeating: "a", count: 512)
    for text in ["ws://pi/a b", "ws://pi/a\r\nX: y", "ws://pi/?token=1", "ws://u:p@pi", long] {
      #expect(throws: BrokerURL.Fault.self) { try BrokerURL(text) }
    }
  }
}
