/// Turns offsets into line numbers without reading the text again.
struct LineIndex: Sendable {
  private var starts: [Int] = [0]

  init(_ text: [UInt8]) {
    var offset = 0
    while offset < text.count {
      let length = text.lineBreakLength(at: offset)
      offset += max(length, 1)
      if length > 0 { starts.append(offset) }
    }
  }

  /// The line that holds `offset`, counted from 1.
  func line(at offset: Int) -> Int {
    var (low, high) = (0, starts.count)
    while low < high {
      let middle = (low + high) / 2
      if starts[middle] <= offset { low = middle + 1 } else { high = middle }
    }
    return low
  }
}
