/// libFuzzer's way in. Each file in targets/ defines `exercise`.
@_cdecl("LLVMFuzzerTestOneInput")
package func testOneInput(_ start: UnsafeRawPointer?, _ count: Int) -> Int32 {
  exercise(Array(UnsafeRawBufferPointer(start: start, count: count)))
  return 0
}

extension [UInt8] {
  var text: String { String(decoding: self, as: UTF8.self) }

  /// One input as several, split at a byte that UTF-8 never holds.
  var parts: [[UInt8]] { split(separator: 0xFF, omittingEmptySubsequences: false).map(Array.init) }
}
