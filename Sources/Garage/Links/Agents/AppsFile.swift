import GarageCore
import GarageKeys
import ImpAgent
import JSON
import SystemKit

/// `apps.json`, beside the config.
package struct AppsFile {
  package let path: String
  private let files: any FileSystem

  package init(in folder: ConfigFolder, files: any FileSystem) {
    path = folder.resolve("apps.json")
    self.files = files
  }

  /// The built-in apps, and those of the file.
  package func apps() throws(Failure) -> AppCatalog {
    guard files.info(path) != nil else { return .builtIn }
    do {
      let bytes = try files.read(path, limit: JSONDocument.maximumSize)
      return try AppCatalog.builtIn.adding(JSONDocument(bytes: bytes).root)
    } catch {
      throw Failure(.usage, "\(path.escaped): \(error)")
    }
  }

  /// Nil for an app that is not named, or not known.
  package func app(of agent: Agent) throws(Failure) -> AgentApp? {
    let catalog = try apps()
    return agent.app.flatMap { catalog[$0] }
  }

  /// What a command means in the agent's app.
  package func instruction(for command: AgentCommand, to agent: Agent) throws(Failure)
    -> AgentApp.Instruction
  {
    guard let app = try app(of: agent) else {
      throw Failure(
        .usage, "the app of \(agent.name) is not known; run `garagectl agent info \(agent.name)`")
    }
    do { return try app.instruction(command.name, value: command.value) } catch {
      throw Failure(.usage, "\(agent.name): \(error)")
    }
  }
}
