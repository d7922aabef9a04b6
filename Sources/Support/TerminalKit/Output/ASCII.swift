extension Unicode.Scalar {
  /// What a terminal without Unicode shows in this scalar's place.
  var asciiStandIn: Unicode.Scalar { isASCII ? self : Self.standIns[self] ?? "?" }

  private static let standIns: [Unicode.Scalar: Unicode.Scalar] = {
    let groups: [(Unicode.Scalar, String)] = [
      ("-", "─–·"), ("=", "━▆▅"), ("|", "│"), ("#", "┃┏┓┗┛█▇"), ("+", "╭╮╰╯✓┤┬└"), ("^", "▲↑"),
      ("v", "▼↓"), ("<", "◀←"), (">", "▶→≥"), ("*", "●"), ("o", "○"), ("~", "◐…"), ("x", "✗"),
      ("_", "▁"), (".", "▂▃"), (":", "▄░"), (" ", "°"), ("u", "µùúûü"), ("2", "²₂"), ("3", "³"),
      ("a", "àáâãäå"), ("e", "èéêë"), ("i", "ìíîï"), ("o", "òóôõöø"), ("n", "ñ"), ("c", "ç"),
    ]
    let pairs = groups.flatMap { standIn, scalars in scalars.unicodeScalars.map { ($0, standIn) } }
    return Dictionary(pairs) { first, _ in first }
  }()
}

extension String {
  /// The text with a stand-in for each scalar. A graph has long runs of one, which share a look-up.
  var inASCII: String {
    var last: (scalar: Unicode.Scalar, byte: UInt8) = (" ", 0x20)
    var bytes: [UInt8] = []
    bytes.reserveCapacity(utf8.count)
    for scalar in unicodeScalars {
      if scalar != last.scalar { last = (scalar, UInt8(ascii: scalar.asciiStandIn)) }
      bytes.append(last.byte)
    }
    return String(decoding: bytes, as: UTF8.self)
  }
}
