import GarageKeys
import ImpAgent
import JSON
import TextKit

/// What a sync string makes of the config's agents. One that stays keeps its other keys.
package struct AgentImport: Equatable {
  package private(set) var entries: [JSONValue] = []
  /// One line for each difference. None shows an ID.
  package private(set) var changes: [String] = []
  /// The new name for each old one.
  package private(set) var renames: [String: String] = [:]

  /// `baseURL` is for the agents that are new.
  package init(
    _ wanted: [SyncString.Entry], into root: JSONValue, apps: AppCatalog, baseURL: String?
  ) {
    var leaving = ListItem.all(in: root).filter { $0.section.kind == .agent }
    var oldPlaces: [Int] = []
    for agent in wanted {
      let index = leaving.firstIndex {
        $0.value["agent_id"]?.scalarText?.trimmed() == agent.agentID
      }
      guard let old = index.map({ leaving.remove(at: $0) }) else {
        var entry: JSONValue = ["name": .string(agent.name), "agent_id": .string(agent.agentID)]
        entry["app"] = agent.appCode.isEmpty ? nil : .string(agent.appCode)
        entry["base_url"] = baseURL.map(JSONValue.string)
        entries.append(entry)
        changes.append("add \(agent.name)")
        continue
      }
      oldPlaces.append(old.index)
      update(old, to: agent, apps: apps)
    }
    if oldPlaces != oldPlaces.sorted() { changes.append("change the order") }
    changes += leaving.map { "remove \($0.name.escaped)" }
  }

  private mutating func update(_ old: ListItem, to agent: SyncString.Entry, apps: AppCatalog) {
    var entry = old.value
    if old.name != agent.name {
      entry["name"] = .string(agent.name)
      renames[old.name] = agent.name
      changes.append("rename \(old.name.escaped) to \(agent.name)")
    }
    let code = entry["app"]?.scalarText.map { apps[$0]?.code ?? $0 }
    if !agent.appCode.isEmpty, code?.lowercased() != agent.appCode.lowercased() {
      entry["app"] = .string(agent.appCode)
      changes.append(
        "set the app of \(agent.name) to \(apps[agent.appCode]?.name ?? agent.appCode)")
    }
    if entry["hidden"]?.scalarText.flatMap(Bool.init(setting:)) == true {
      entry["hidden"] = nil
      changes.append("show \(agent.name)")
    }
    entries.append(entry)
  }
}
