import ImpAgent
import JSON

/// The sync string, and the rest of what is read for Electric Imp agents.
func exercise(_ bytes: [UInt8]) {
  if let entries = try? SyncString.entries(in: bytes.text) {
    precondition((try? SyncString.entries(in: SyncString.text(of: entries))) == entries)
  }
  _ = AgentInfo(reply: bytes)
  let extended = (try? JSONValue(parsing: bytes)).flatMap { try? AppCatalog.builtIn.adding($0) }
  for app in (extended ?? .builtIn).apps {
    guard let status = AgentStatus(reply: bytes, app: app) else { continue }
    for control in app.controls {
      _ = (control.value(in: status), control.command(setting: bytes.suffix(8).text))
    }
  }
}
