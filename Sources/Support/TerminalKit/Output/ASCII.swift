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
