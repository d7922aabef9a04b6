extension Slider {
  /// The nearest value that the slider has. Both ends count, even off the steps.
  package func snapped(_ value: Double) -> Double {
    let stepped = range.lowerBound + ((value - range.lowerBound) / step).rounded() * step
    let nearest = abs(range.upperBound - value) < abs(stepped - value) ? range.upperBound : stepped
    let whole = (low: range.lowerBound.rounded(.up), high: range.upperBound.rounded(.down))
    if step == step.rounded(), whole.low <= whole.high {
      return min(max(nearest.rounded(), whole.low), whole.high)
    }
    // Three steps of 0.1 must not go out as 0.30000000000000004.
    let tidy = abs(nearest) < 1e6 && step >= 1e-6 ? (nearest * 1e9).rounded() / 1e9 : nearest
    return min(max(tidy, range.lowerBound), range.upperBound)
  }

  /// How far along the slider `value` is, from 0 to 1.
  package func fraction(at value: Double) -> Double {
    let fraction = (value - range.lowerBound) / (range.upperBound - range.lowerBound)
    return fraction.isFinite ? min(1, max(0, fraction)) : 0
  }
}
