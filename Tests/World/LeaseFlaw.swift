import GarageCore
import GarageLease
import TextKit

/// A part of the lease that a machine leaves out, to show that the races would notice.
package enum LeaseFlaw: String, CaseIterable, Sendable {
  /// It presses as soon as it has announced.
  case noSecondLook = "no second look"
  /// It presses however old its claim is.
  case noWindow = "no window"
  /// Its records allow no time for the kernel.
  case noMargin = "no margin"
  /// It does not wait for a higher id to withdraw.
  case lowestWins = "the lowest id just wins"

  /// The link takes this off a claim's expiry again.
  static let extraWindow = 1000

  func apply(to terms: inout DoorLease.Terms) {
    if self == .noWindow { terms.window += Seconds(Self.extraWindow) }
    if self == .noMargin { terms.margin = 0 }
  }
}
