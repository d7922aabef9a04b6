import Glibc
import SystemKit

/// OpenSSL's digests. libmosquitto loads that library anyway, so building needs none of its headers.
public struct OpenSSL: Crypto {
  private typealias Algorithm = @convention(c) () -> OpaquePointer?
  private typealias HMAC =
    @convention(c) (
      OpaquePointer?, UnsafeRawPointer?, Int32, UnsafeRawPointer?, Int, UnsafeMutableRawPointer?,
      UnsafeMutablePointer<UInt32>?
    ) -> UnsafeMutableRawPointer?

  public init() {}

  public func randomNumber() -> UInt64 { .random(in: 0 ... .max) }

  public func hmacSHA1(key: [UInt8], message: [UInt8]) -> [UInt8]? {
    guard let hmac = dlsym(nil, "HMAC"), let sha1 = dlsym(nil, "EVP_sha1") else { return nil }
    var digest = [UInt8](repeating: 0, count: 20)
    let succeeded = digest.withUnsafeMutableBytes {
      unsafeBitCast(hmac, to: HMAC.self)(
        unsafeBitCast(sha1, to: Algorithm.self)(), key, Int32(clamping: key.count), message,
        message.count, $0.baseAddress, nil) != nil
    }
    return succeeded ? digest : nil
  }
}
