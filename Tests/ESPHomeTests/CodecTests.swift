import Foundation
import Platform
import Testing

@testable import ESPHome

func bytes(_ hex: some StringProtocol) -> [UInt8] {
  let digits = hex.compactMap(\.hexDigitValue)
  return stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) }
}

@Suite struct CodecTests {
  private static let cover = Entity.ID(kind: .cover, key: 0x0403_0201, device: 0)
  private static let key = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

  private func reports(_ chunks: [[UInt8]], _ blank: Framing = Framing()) throws -> [Report] {
    var framing = blank
    return try chunks.flatMap { try framing.decode($0).compactMap { try Report($0.get()) } }
  }

  @Test(arguments: [
    (Request.move(cover, to: 1), "00 0c 1e 0d 01020304 20 01 2d 00 00 80 3f"),
    (.move(cover, to: 0), "00 07 1e 0d 01020304 20 01"),
    (.stop(cover), "00 07 1e 0d 01020304 40 01"),
    (.stop(Entity.ID(kind: .cover, key: 1, device: 300)), "00 0a 1e 0d 01000000 40 01 48 ac 02"),
  ])
  func commandsAreTheBytesThatTheFirmwareTakes(request: Request, hex: String) {
    var framing = Framing()
    #expect(framing.encode(request.packet) == bytes(hex))
  }

  @Test func framesMayBeSplitAnywhereAndUnknownOnesAreSkipped() throws {
    let stream = bytes(
      "00 05 16 0d 01020304  00 02 e7 07 ff ff  00 0c 16 0d 01020304 1d 0000003f 28 02")
    let expected: [Report] = [
      .state(Self.cover, .cover(position: 0, .idle)),
      .state(Self.cover, .cover(position: 0.5, .closing)),
    ]
    #expect(try reports([stream]) == expected)
    #expect(try reports(stream.map { [$0] }) == expected)
  }

  @Test(arguments: [
    ("01 00 13 01", ProtocolFault.keyMissing), ("48 54 54 50", .malformed),
    ("00 80 80 04", .oversized),
    ("00 ff ff ff ff ff ff ff ff ff ff", .malformed), ("00 02 16 0d 01", .malformed),
    ("00 0b 0d 1a ff ff ff ff ff ff ff ff ff 01", .malformed), ("00 02 04 08 01", .wantsPassword),
  ])
  func aBadFrameIsAFault(hex: String, fault: ProtocolFault) {
    #expect(throws: fault) { try reports([bytes(hex)]) }
  }

  @Test(arguments: [
    ("00 00 08", ProtocolFault.keyNotNeeded), ("01 00 01 01  01 00 02 01 48", .keyWrong),
    ("01 00 01 01  01 00 31 00" + String(repeating: "09", count: 48), .keyWrong),
    ("01 00 01 01  00 00 08", .malformed),
  ])
  func withAKeyNothingIsTakenOrSentInPlainText(hex: String, fault: ProtocolFault) throws {
    var framing = try Framing(key: Self.key, ciphers: OpenSSL())
    #expect(
      framing.greeting.count == 55 && framing.greeting.starts(with: bytes("010000 010031 00")))
    #expect(framing.encode(Request.ping.packet) == nil)
    #expect(throws: fault) { try reports([bytes(hex)], framing) }
  }

  private static let outside = ProcessInfo.processInfo.environment["GARAGECTL_OUTSIDE"]

  /// The vectors are those of Flynn's Noise library, as Debian packages it.
  @Test(.enabled(if: outside != nil, "make test-all runs it"))
  func noiseMatchesThePublishedVectors() throws {
    let path =
      "\(Self.outside ?? "")/esphome/deb/usr/share/gocode/src/github.com/flynn/noise/vectors.txt"
    let vectors = try String(contentsOfFile: path, encoding: .utf8).split(separator: "\n\n")
      .filter { $0.hasPrefix("handshake=Noise_NNpsk0_25519_ChaChaPoly_SHA256") }
    #expect(vectors.count == 4)
    for vector in vectors {
      func value(_ name: String) -> [UInt8] {
        vector.split(separator: "\n").first { $0.hasPrefix(name + "=") }
          .map { bytes($0.dropFirst(name.count + 1)) } ?? []
      }
      var handshake = try #require(
        NoiseHandshake(
          presharedKey: value("preshared_key"), prologue: value("prologue"),
          privateKey: value("gen_init_ephemeral"), payload: value("msg_0_payload"),
          ciphers: OpenSSL()))
      #expect(handshake.firstMessage == value("msg_0_ciphertext"))
      let finished = handshake.finish(with: value("msg_1_ciphertext"))
      var session = try #require(finished)
      #expect(session.seal(value("msg_2_payload")) == value("msg_2_ciphertext"))
      #expect(session.open(value("msg_3_ciphertext")) == value("msg_3_payload"))
      #expect(session.open(value("msg_3_ciphertext")) == nil)
    }
  }
}
