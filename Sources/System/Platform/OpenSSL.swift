import Glibc
import SystemKit

/// OpenSSL's primitives. libmosquitto loads that library anyway, so building needs none of its
/// headers, and a run that needs none looks nothing up.
public struct OpenSSL: Crypto, Ciphers {
  private typealias Handle = OpaquePointer?
  private typealias Bytes = UnsafePointer<UInt8>?
  private typealias Output = UnsafeMutablePointer<UInt8>?
  private typealias Make = @convention(c) () -> Handle
  private typealias Free = @convention(c) (Handle) -> Void
  private typealias MakeKey = @convention(c) (Int32, Handle, Bytes, Int) -> Handle
  private typealias Export = @convention(c) (Handle, Output, UnsafeMutablePointer<Int>) -> Int32

  private static let keySize = 32
  private static let tagSize = 16
  /// `NID_X25519`, `EVP_CTRL_AEAD_GET_TAG` and `EVP_CTRL_AEAD_SET_TAG`.
  private static let (curve, getTag, setTag): (Int32, Int32, Int32) = (1034, 0x10, 0x11)

  public init() {}

  public var ciphers: any Ciphers { self }

  public func randomNumber() -> UInt64 { .random(in: 0 ... .max) }

  public func randomKey() -> [UInt8]? {
    let random = function("RAND_bytes", (@convention(c) (Output, Int32) -> Int32).self)
    return filling(Self.keySize) { random?($0, Int32(Self.keySize)) == 1 }
  }

  public func decodeBase64(_ text: String) -> [UInt8]? {
    let decode = function("EVP_DecodeBlock", (@convention(c) (Output, Bytes, Int32) -> Int32).self)
    let input = Array(text.utf8)
    let size = input.count / 4 * 3
    // It decodes the padding too, as zeros.
    return filling(size) {
      decode?($0, input, Int32(clamping: input.count)) == Int32(clamping: size)
    }?
    .dropLast(input.suffix(2).count { $0 == UInt8(ascii: "=") })
  }

  public func sha256(_ message: [UInt8]) -> [UInt8]? {
    let hash = function("SHA256", (@convention(c) (Bytes, Int, Output) -> Output).self)
    return filling(32) { hash?(message, message.count, $0) != nil }
  }

  public func hmacSHA1(key: [UInt8], message: [UInt8]) -> [UInt8]? {
    hmac("EVP_sha1", size: 20, key: key, message: message)
  }

  public func hmacSHA256(key: [UInt8], message: [UInt8]) -> [UInt8]? {
    hmac("EVP_sha256", size: 32, key: key, message: message)
  }

  public func x25519PublicKey(of privateKey: [UInt8]) -> [UInt8]? {
    withKey("EVP_PKEY_new_raw_private_key", privateKey) {
      export("EVP_PKEY_get_raw_public_key", $0)
    }
  }

  public func x25519(privateKey: [UInt8], publicKey: [UInt8]) -> [UInt8]? {
    let make = function("EVP_PKEY_CTX_new", (@convention(c) (Handle, Handle) -> Handle).self)
    let start = function("EVP_PKEY_derive_init", (@convention(c) (Handle) -> Int32).self)
    let setPeer = function(
      "EVP_PKEY_derive_set_peer", (@convention(c) (Handle, Handle) -> Int32).self)
    return withKey("EVP_PKEY_new_raw_private_key", privateKey) { ours in
      withKey("EVP_PKEY_new_raw_public_key", publicKey) { theirs in
        guard let context = make?(ours, nil) else { return nil }
        defer { function("EVP_PKEY_CTX_free", Free.self)?(context) }
        guard start?(context) == 1, setPeer?(context, theirs) == 1 else { return nil }
        return export("EVP_PKEY_derive", context)
      }
    }
  }

  public func seal(_ plain: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]?
  {
    chaChaPoly(plain, expecting: nil, key: key, counter: counter, associated: associated)
  }

  public func open(_ sealed: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8])
    -> [UInt8]?
  {
    guard sealed.count >= Self.tagSize else { return nil }
    return chaChaPoly(
      sealed.dropLast(Self.tagSize), expecting: sealed.suffix(Self.tagSize), key: key,
      counter: counter, associated: associated)
  }

  /// Decrypts if there is a tag to expect. Otherwise it encrypts, and appends the tag.
  private func chaChaPoly(
    _ input: [UInt8], expecting tag: [UInt8]?, key: [UInt8], counter: UInt64, associated: [UInt8]
  ) -> [UInt8]? {
    typealias Size = UnsafeMutablePointer<Int32>
    typealias Start = @convention(c) (Handle, Handle, Handle, Bytes, Bytes, Int32) -> Int32
    typealias Update = @convention(c) (Handle, Output, Size, Bytes, Int32) -> Int32
    typealias Control = @convention(c) (Handle, Int32, Int32, Output) -> Int32
    guard key.count == Self.keySize, let cipher = function("EVP_chacha20_poly1305", Make.self)?(),
      let start = function("EVP_CipherInit_ex", Start.self),
      let update = function("EVP_CipherUpdate", Update.self),
      let end = function(
        "EVP_CipherFinal_ex", (@convention(c) (Handle, Output, Size) -> Int32).self),
      let control = function("EVP_CIPHER_CTX_ctrl", Control.self),
      let context = function("EVP_CIPHER_CTX_new", Make.self)?()
    else { return nil }
    defer { function("EVP_CIPHER_CTX_free", Free.self)?(context) }
    let nonce = [0, 0, 0, 0] + withUnsafeBytes(of: counter.littleEndian, [UInt8].init)
    var (size, expected) = (Int32(0), tag ?? [])
    let output = filling(input.count + Self.tagSize) { output in
      start(context, cipher, nil, key, nonce, tag == nil ? 1 : 0) == 1
        && (tag == nil || control(context, Self.setTag, Int32(Self.tagSize), &expected) == 1)
        && (associated.isEmpty
          || update(context, nil, &size, associated, Int32(associated.count)) == 1)
        && (input.isEmpty || update(context, output, &size, input, Int32(input.count)) == 1)
        && end(context, output + input.count, &size) == 1
        && (tag != nil
          || control(context, Self.getTag, Int32(Self.tagSize), output + input.count) == 1)
    }
    return tag == nil ? output : output?.dropLast(Self.tagSize)
  }

  private func hmac(_ algorithm: String, size: Int, key: [UInt8], message: [UInt8]) -> [UInt8]? {
    typealias HMAC = @convention(c) (Handle, Bytes, Int32, Bytes, Int, Output, Handle) -> Output
    guard let digest = function(algorithm, Make.self)?(), let hmac = function("HMAC", HMAC.self)
    else { return nil }
    return filling(size) {
      hmac(digest, key, Int32(clamping: key.count), message, message.count, $0, nil) != nil
    }
  }

  private func withKey(_ maker: String, _ bytes: [UInt8], _ use: (Handle) -> [UInt8]?) -> [UInt8]? {
    guard let key = function(maker, MakeKey.self)?(Self.curve, nil, bytes, bytes.count) else {
      return nil
    }
    defer { function("EVP_PKEY_free", Free.self)?(key) }
    return use(key)
  }

  private func export(_ name: String, _ handle: Handle) -> [UInt8]? {
    var size = Self.keySize
    return filling(size) { function(name, Export.self)?(handle, $0, &size) == 1 }
  }

  private func filling(_ size: Int, _ fill: (UnsafeMutablePointer<UInt8>) -> Bool) -> [UInt8]? {
    var bytes = [UInt8](repeating: 0, count: size)
    if bytes.withUnsafeMutableBufferPointer({ $0.baseAddress.map(fill) }) == true { return bytes }
    // An error left in the queue would pass for one of the broker's TLS connection.
    function("ERR_clear_error", (@convention(c) () -> Void).self)?()
    return nil
  }

  private func function<Function>(_ name: String, _ type: Function.Type) -> Function? {
    dlsym(nil, name).map { unsafeBitCast($0, to: type) }
  }
}
