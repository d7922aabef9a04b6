import Glibc

extension Double {
  /// The number with exactly `places` digits after the point, correctly rounded.
  public func fixed(places: Int) -> String {
    let size = 320 + places
    return String(unsafeUninitializedCapacity: size) { buffer in
      withVaList([Int32(places), self]) { Int(vsnprintf(buffer.baseAddress, size, "%.*f", $0)) }
    }
  }

  public func raised(to exponent: Double) -> Double { pow(self, exponent) }

  /// Angles are in degrees.
  public var sine: Double { sin(self * .pi / 180) }
  public var cosine: Double { cos(self * .pi / 180) }
  public var arcCosine: Double { acos(self) * 180 / .pi }
}
