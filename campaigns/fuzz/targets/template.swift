import JSON
import Template

/// The input is a template, then a payload for it.
func exercise(_ bytes: [UInt8]) {
  let parts = bytes.parts
  guard let template = try? Template(parts[0].text) else { return }
  for payload in parts.dropFirst() {
    _ = template.render(payload.text) { try? JSONValue(parsing: payload) }
  }
}
