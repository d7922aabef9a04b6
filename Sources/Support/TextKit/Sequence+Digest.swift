extension Sequence<UInt8> {
  /// A number that stands for the bytes, the same in every process and release (FNV-1a).
  @inlinable public var digest: UInt64 {
    reduce(0xCBF2_9CE4_8422_2325) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }
  }
}
