/// An ESPHome device in plain text, whose one cover has no sensor and says that it is closed.
struct OptimisticCover {
  let address: String

  init() throws {
    let listener = try Socket.reserved()
    listener.listen()
    try Scene.atEnd { listener.end() }
    listener.accept(Self.serve)
    address = "127.0.0.1:\(listener.port)"
  }

  @Sendable private static func serve(_ peer: Socket) {
    func text(_ field: UInt8, _ value: String) -> [UInt8] {
      [field << 3 | 2, UInt8(value.utf8.count)] + value.utf8
    }
    func key(_ field: UInt8) -> [UInt8] { [field << 3 | 5, 1, 0, 0, 0] }
    let assumesState: [UInt8] = [5 << 3, 1]
    let cover = key(2) + text(3, "Door") + assumesState + text(8, "garage")
    // Hello, disconnect, ping, device info, the entities and their states.
    let answers: [UInt8: [(type: UInt8, body: [UInt8])]] = [
      1: [(2, [8, 1, 16, 14])], 5: [(6, [])], 7: [(8, [])], 9: [(10, text(2, "shed"))],
      11: [(13, cover), (19, [])], 20: [(22, key(1))],
    ]
    var input: [UInt8] = []
    while let bytes = peer.read() {
      input += bytes
      while input.count >= 3, input.count >= 3 + Int(input[1]) {
        for (type, body) in answers[input[2]] ?? [] {
          peer.write([0, UInt8(body.count), type] + body)
        }
        input.removeFirst(3 + Int(input[1]))
      }
    }
  }
}
