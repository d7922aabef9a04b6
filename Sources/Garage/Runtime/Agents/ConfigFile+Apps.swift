import GarageCore
import ImpAgent
import JSON
import Platform
import TextKit

extension ConfigFile {
  package var appsPath: String { resolve("apps.json") }

  /// The built-in apps, and those of `apps.json` beside the config.
  package func apps() throws(Failure) -> AppCatalog {
    guard File.info(appsPath) != nil else { return .builtIn }
    do {
      let bytes = try File.read(appsPath, limit: JSONDocument.maximumSize)
      return try AppCatalog.builtIn.adding(JSONDocument(bytes: bytes).root)
    } catch {
      throw Failure(.usage, "\(appsPath.escaped): \(error)")
    }
  }

  /// Nil for an app that is not named, or not known.
  package func app(of agent: Agent) throws(Failure) -> AgentApp? {
    let catalog = try apps()
    return agent.app.flatMap { catalog[$0] }
  }

  /// What an order means in the agent's app.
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
