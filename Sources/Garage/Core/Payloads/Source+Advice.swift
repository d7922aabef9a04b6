import JSON
import Template
import TextKit

extension Source {
  /// Why a payload gave no state, and what to change. `words` is the advice for a value that was
  /// found and is none of the device's words.
  func advice(on payload: [UInt8], words: String) -> String {
    let text: String
    do {
      text = try read(PayloadReader(Message(topic: topic, payload: payload)))
    } catch {
      return advice(on: error)
    }
    if text.withoutPadding.isFailedReading { return advice(on: .noReading) }
    if let members = (try? JSONValue(parsing: Array(text.utf8)))?.members, !members.isEmpty {
      let keys = members.map(\.key.quoted).listedBriefly(conjunction: "or")
      return selector == .whole
        ? "it is JSON, so set json_path to the key of its state: \(keys)"
        : "\(key) stops short of the state; go on to \(keys)"
    }
    return selector == .whole ? words : "\(key) gives \(text.quoted); \(words)"
  }

  private var key: String {
    if case .template = selector { "value_template" } else { "json_path" }
  }

  private func advice(on error: RenderError) -> String {
    switch (error, selector) {
    case (.noReading, _), (.missing, _):
      "its reading is missing, null or not a number; check the sensor"
    case (.notJSON, .template): "value_template needs JSON, and this is none; use value in it"
    case (.notJSON, _):
      "json_path needs a JSON object, and this is none; set json_path to $ to read it whole"
    case (.mismatch(let reason), .template): "in value_template, \(reason)"
    case (.mismatch(let reason), _): reason
    case (.tooMuchWork, _): "it is too much work for value_template"
    }
  }
}

extension Device {
  /// What to change when a message on one of its state topics is not understood.
  func advice(on message: Message) -> String {
    sources.first { $0.topic == message.topic }?.advice(on: message.payload, words: payloadAdvice)
      ?? payloadAdvice
  }
}
