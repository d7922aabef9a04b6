import GarageDevices
import JSON

/// The input is topics and payloads in turn.
func exercise(_ bytes: [UInt8]) {
  let parts = bytes.parts
  var discovery = Discovery()
  for index in stride(from: 1, to: parts.count, by: 2) {
    discovery.hear(topic: parts[index - 1].text, payload: parts[index])
  }
  let config: JSONValue = ["doors": [["name": "door", "state_topic": "s", "command_topic": "c"]]]
  let survey = discovery.survey(beside: ConfiguredDevices(config: config)) { _ in nil }
  _ = (discovery.filters, survey.findings.map(\.entry.compact))
}
