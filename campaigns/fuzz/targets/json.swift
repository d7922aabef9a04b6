import JSON

/// What is read must survive being written, and a file must still read after each kind of edit.
func exercise(_ bytes: [UInt8]) {
  if let value = try? JSONValue(parsing: bytes) {
    for text in [value.compact, value.pretty] {
      precondition((try? JSONValue(parsing: Array(text.utf8))) == value)
    }
    _ = (value.int, value.double, JSONPath(value.scalarText ?? "a[0].b")?.value(in: value))
  }
  guard var document = try? JSONDocument(bytes: bytes) else { return }
  let key = JSONStep.key(document.root.members?.first?.key ?? "doors")
  _ = document.line(of: [key, 0])
  try? document.append(["name": "new"], to: [key])
  try? document.move(in: [key], from: 1, to: 0)
  try? document.set("x", at: ["broker", "url"])
  try? document.remove(at: [key, 0])
  precondition((try? JSONDocument(bytes: document.bytes))?.root == document.root)
}
