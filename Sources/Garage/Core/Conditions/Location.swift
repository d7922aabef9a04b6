import TextKit

/// Where the house is, in degrees north and east.
package struct Location: Equatable, Sendable {
  package enum SunEvent: String, CaseIterable, Sendable {
    case sunrise, sunset
  }

  /// How far below the horizon the sun's centre is when its edge shows.
  private static let horizon = -0.833

  private let latitude: Double
  private let longitude: Double

  package init(latitude: Double, longitude: Double) {
    self.latitude = latitude
    self.longitude = longitude
  }

  /// The Unix time of the event on the day whose noon is about `noon`. If it does not happen, that
  /// is where it was last: at noon in a polar night, and at midnight in a polar day.
  package func time(of event: SunEvent, near noon: Seconds) -> (time: Seconds, happens: Bool) {
    let first = 43200 - longitude * 240
    let meanNoon = first + ((noon - first) / 86400).rounded() * 86400
    var (time, happens) = (meanNoon, true)
    // The sun moves on between noon and the event.
    for _ in 0..<4 {
      let (height, lead) = Self.sun(at: time)
      let angle =
        (Self.horizon.sine - latitude.sine * height)
        / (latitude.cosine * (1 - height * height).squareRoot())
      happens = abs(angle) < 1
      // Polar days overlap a little, so that no night is left between them.
      let half: Seconds = happens ? angle.arcCosine * 240 : angle > 0 ? 0 : 43200 + 60
      time = meanNoon - lead + (event == .sunrise ? -half : half)
    }
    return (time, happens)
  }

  /// The sine of the sun's declination, and how far it is ahead of mean time.
  private static func sun(at time: Seconds) -> (height: Double, lead: Seconds) {
    let centuries: Double = (time - 946_728_000) / 86400 / 36525
    let mean: Double = 280.46646 + 36000.76983 * centuries
    let anomaly: Double = 357.52911 + 35999.05029 * centuries
    let centre: Double = 1.9146 * anomaly.sine + 0.02 * (2 * anomaly).sine
    let place: Double = mean + centre - 0.00569
    let tilt: Double = 23.4393 - 0.013 * centuries
    let slant: Double = 2.466 * (2 * place).sine - 0.053 * (4 * place).sine
    return (tilt.sine * place.sine, (slant - centre) * 240)
  }
}
