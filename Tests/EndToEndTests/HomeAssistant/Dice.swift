/// Choices that a seed repeats, from a linear congruential generator.
protocol Dice {
  var seed: UInt64 { get set }
}

extension Dice {
  mutating func pick<Choice>(_ choices: [Choice]) -> Choice { choices[below(choices.count)] }

  mutating func below(_ limit: Int) -> Int {
    seed = seed &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    return Int(seed >> 33) % limit
  }
}
