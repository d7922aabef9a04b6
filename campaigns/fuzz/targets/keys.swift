import TerminalKit

/// Whatever came before, a pause must give the keyboard back.
func exercise(_ bytes: [UInt8]) {
  var parser = KeyParser()
  let cut = min(Int(bytes.last ?? 0), bytes.count)
  _ = parser.keys(in: Array(bytes[..<cut])) + parser.keys(in: Array(bytes[cut...])) + parser.flush()
  precondition(parser.timeout == nil && parser.keys(in: Array("q".utf8)) == [.character("q")])
}
