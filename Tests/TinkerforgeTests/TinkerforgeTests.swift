import Testing
import Tinkerforge

/// The requests below are those of the makers' Python client, 2.1.32.
@Suite struct TinkerforgeTests {
  private func bytes(_ hex: String) -> [UInt8] {
    let digits = hex.compactMap(\.hexDigitValue)
    return stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] * 16 + digits[$0 + 1]) }
  }

  private func packet(_ call: Call?, sequence: UInt8) throws -> [UInt8] {
    var conversation = Conversation(lastSequence: sequence - 1)
    return conversation.make(try #require(call)).bytes
  }

  private func bricklet(_ text: String, _ model: Bricklet.Model) throws -> Bricklet {
    let identity =
      repeatElement(0, count: 23) + [UInt8(model.rawValue & 255), UInt8(model.rawValue >> 8)]
    let uid = try #require(BrickletUID(text))
    return try #require(Bricklet(uid: uid, identity: identity))
  }

  private let identityReply = "a5df020021ff2800 58595a0000000000367756453757000061010000020003e100"

  @Test func requestsEqualTheMakers() throws {
    let relay = try bricklet("XYZ", .quadRelay)
    let relay2 = try bricklet("Gh4", .quadRelay2)
    let login = Call.authenticate(
      clientNonce: bytes("dc42574d"), digest: bytes("613d62ec246eebe308f79560560da7ee29064001"))
    let vectors: [(Call?, UInt8, String)] = [
      (.identity(of: relay.uid), 2, "a5df020008ff2800"),
      (relay.pulse(channel: 0, for: 1.5), 7, "a5df020010037800 01000100dc050000"),
      (relay.readLevels, 5, "a5df020008025800"),
      (.identity(of: relay2.uid), 2, "4311020008ff2800"),
      (relay2.pulse(channel: 0, for: 1.5), 7, "431102000e037800 0001dc050000"),
      (relay2.readLevels, 5, "4311020008025800"),
      (try bricklet("dX1", .digitalIn4).readLevels, 3, "26aa000008013800"),
      (try bricklet("Kp7", .digitalIn4v2).readLevels, 3, "483a020008013800"),
      (.serverNonce, 2, "0100000008012800"),
      (login, 3, "0100000020023800 dc42574d613d62ec246eebe308f79560560da7ee29064001"),
      (.enumerate, 4, "0000000008fe4000"),
    ]
    for (call, sequence, hex) in vectors {
      #expect(try packet(call, sequence: sequence) == bytes(hex))
    }
  }

  @Test func noPulseCanLatchARelayOrReachAnotherKindOfDevice() throws {
    let relay = try bricklet("XYZ", .quadRelay)
    for time in [0, 0.09, 5.1, -1, .nan, .infinity] {
      #expect(relay.pulse(channel: 0, for: time) == nil)
    }
    for channel in [-1, 4] { #expect(relay.pulse(channel: channel, for: 1) == nil) }
    for model in Bricklet.Model.allCases where model.role != .relay {
      #expect(try bricklet("XYZ", model).pulse(channel: 0, for: 1) == nil)
    }
    #expect(
      try packet(relay.pulse(channel: 3, for: 0.1), sequence: 1)[8...]
        == bytes("0800080064000000")[...])
  }

  @Test func uidsReadAndPrint() throws {
    for text in ["b1Q", "6wVE7W", "XYZ", "3"] { #expect(BrickletUID(text)?.description == text) }
    for text in ["", "1", "2", "X0Z", "XlZ", "XYZ ", "é", "ZZZZZZZZZZZZ"] {
      #expect(BrickletUID(text) == nil)
    }
    #expect(BrickletUID("9yEBJVAgcoj")?.description == "6etWbN")
  }

  @Test func sequenceNumbersSkipZero() {
    var conversation = Conversation(lastSequence: 14)
    #expect((1...3).map { _ in conversation.make(.serverNonce).bytes[6] >> 4 } == [15, 1, 2])
  }

  @Test func aReplyIsFoundHoweverItIsSplitAndWhateverSurroundsIt() throws {
    let uid = try #require(BrickletUID("XYZ"))
    let others =
      "a5df02000c080800 01000000" + "a5df020008ff3800" + "4311020008ff2800" + "0000000008000000"
    let stream = bytes(others + identityReply + identityReply)
    for size in 1...stream.count {
      var conversation = Conversation()
      let ticket = conversation.make(.identity(of: uid)).ticket
      let events = stride(from: 0, to: stream.count, by: size).flatMap {
        conversation.receive(Array(stream[$0...].prefix(size)))
      }
      #expect(events == [.reply(ticket, .success(Array(bytes(identityReply)[8...])))])
    }
  }

  @Test func refusalsAndAnnouncementsAreRead() throws {
    var conversation = Conversation(lastSequence: 7)
    let relay = try bricklet("Gh4", .quadRelay2)
    let ticket = conversation.make(try #require(relay.pulse(channel: 0, for: 1))).ticket
    #expect(
      conversation.receive(bytes("4311020008038840")) == [
        .reply(ticket, .failure(.invalidParameter))
      ])

    let announcement = "a5df020022fd0800 58595a0000000000367756453757000061010000020003e100"
    guard case .announced(let found) = conversation.receive(bytes(announcement + "00")).first else {
      throw Conversation.Refusal.unknown
    }
    #expect(
      "\(found.uid) \(found.modelName) \(found.firmware)" == "XYZ Industrial Quad Relay 2.0.3")
    #expect(conversation.receive(bytes(announcement + "02")) == [.left(found.uid)])
  }

  @Test(arguments: ["a5df020007ff2800", "a5df020051ff2800"])
  func aBadLengthEndsTheConversation(header: String) throws {
    var conversation = Conversation()
    _ = conversation.make(.identity(of: try #require(BrickletUID("XYZ"))))
    #expect(conversation.receive(bytes(header)) == [.garbled])
    #expect(conversation.receive(bytes(identityReply)).isEmpty)
  }

  @Test func aShortReplyIsNoReading() throws {
    let contact = try bricklet("dX1", .digitalIn4)
    #expect(contact.isHigh(channel: 2, in: [0b100, 0]) == true)
    #expect(contact.isHigh(channel: 0, in: [0b100, 0]) == false)
    #expect(contact.isHigh(channel: 0, in: [1]) == nil)
    #expect(Bricklet(uid: contact.uid, identity: [1, 2, 3]) == nil)
  }
}
