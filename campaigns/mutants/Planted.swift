import Glibc

/// The switch that each patch puts before its fault, so that one build serves them all.
enum Planted {
  private static let chosen = getenv("PLANTED").map { String(cString: $0) }

  static func `is`(_ name: String) -> Bool { name == chosen }
}
