import Glibc

extension [UInt8] {
  /// Converts text to UTF-8 with libc's `iconv`, up to the first byte that is not valid in
  /// `encoding`. `rest` is what was not converted. Nil if libc does not have the encoding.
  public func convertedToUTF8(from encoding: String) -> (text: [UInt8], rest: [UInt8])? {
    guard let converter = iconv_open("UTF-8", encoding), Int(bitPattern: converter) != -1 else {
      return nil
    }
    defer { iconv_close(converter) }
    var input = map(CChar.init(truncatingIfNeeded:))
    var output = [CChar](repeating: 0, count: 3 * count)
    var (unread, unused) = (input.count, output.count)
    input.withUnsafeMutableBufferPointer { input in
      output.withUnsafeMutableBufferPointer { output in
        var (source, destination) = (input.baseAddress, output.baseAddress)
        _ = iconv(converter, &source, &unread, &destination, &unused)
      }
    }
    return (output.dropLast(unused).map(UInt8.init(truncatingIfNeeded:)), suffix(unread))
  }
}
