/// What the kernel says of a process.
public struct ProcessStatus {
  public let name: String
  public let parent: Int
  public let hasTerminal: Bool
  private let state: Substring

  /// Nil if there is none with this id.
  public init?(of id: Int) {
    guard let bytes = try? File.read("/proc/\(id)/stat", limit: 4096),
      let open = bytes.firstIndex(of: UInt8(ascii: "(")),
      let close = bytes.lastIndex(of: UInt8(ascii: ")")), open < close
    else { return nil }
    let fields = String(decoding: bytes[(close + 1)...], as: UTF8.self).split(separator: " ")
    guard fields.count > 4 else { return nil }
    name = String(decoding: bytes[(open + 1)..<close], as: UTF8.self)
    state = fields[0]
    parent = Int(fields[1]) ?? 0
    hasTerminal = fields[4] != "0"
  }

  /// Whether it is suspended, as by Ctrl-Z.
  public var isStopped: Bool { state == "T" }
  /// Whether it is neither suspended nor dead.
  public var isRunning: Bool { !["T", "Z", "X"].contains(state) }
}
