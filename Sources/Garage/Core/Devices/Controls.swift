import TextKit

/// A device that is on or off.
package struct Switch: Equatable, Sendable {
  package var commandTopic: Topic
  package var payloadOn: String
  package var payloadOff: String
  package var states: PayloadMap<Bool>

  package init(commandTopic: Topic, payloadOn: String = "on", payloadOff: String = "off") {
    self.commandTopic = commandTopic
    self.payloadOn = payloadOn
    self.payloadOff = payloadOff
    states = PayloadMap([(payloadOn, true), (payloadOff, false)])
  }
}

/// A device that takes a number.
package struct Slider: Equatable, Sendable {
  package var commandTopic: Topic
  package var range: ClosedRange<Double>
  package var step: Double
  package var unit: String?

  package init(
    commandTopic: Topic, range: ClosedRange<Double> = 0...100, step: Double = 1, unit: String? = nil
  ) {
    self.commandTopic = commandTopic
    self.range = range
    self.step = step
    self.unit = unit
  }

  func value(of text: String) -> Double? {
    Double(reading: text.withoutWrapping).flatMap { range.contains($0) ? $0 : nil }
  }
}

/// A message to send on demand. It has no state.
package struct Button: Equatable, Sendable {
  package var press: Publication

  package init(press: Publication) { self.press = press }
}

extension Device {
  /// What a control may be made to send. A slider's ends stand for all its values.
  package var controlMessages: [Publication] {
    switch role {
    case .switch(let control):
      [control.payloadOn, control.payloadOff].map { Publication($0, to: control.commandTopic) }
    case .slider(let control):
      [control.range.lowerBound, control.range.upperBound].map {
        Publication($0.plainText, to: control.commandTopic)
      }
    case .button(let control): [control.press]
    case .door, .sensor, .scene, .agent: []
    }
  }
}
