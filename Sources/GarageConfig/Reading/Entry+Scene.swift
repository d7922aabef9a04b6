import GarageCore
import JSON
import TextKit

extension Config {
  /// Reads the entries that name other devices.
  mutating func readScenesAndScreens(in root: Entry) throws(ConfigProblem) {
    for (index, entry) in zip(
      devices.indices.filter { devices[$0].kind == .scene }, root.entries("scenes"))
    {
      devices[index].role = .scene(try entry.scene(in: self))
    }
    for entry in root.entries("screens") {
      var warnings = warnings
      screens.append(try entry.screen(in: self, warnings: &warnings))
      self.warnings = warnings
    }
  }

  /// The screen of this name, ignoring case.
  package func screen(named name: String) throws(Failure) -> Screen {
    if let screen = screens.first(where: { $0.name.lowercased() == name.lowercased() }) {
      return screen
    }
    let hint = screens.isEmpty ? "the config has no screens" : "use \(screens.map(\.name).listed())"
    throw Failure(.usage, "there is no screen \(name.quoted); \(hint)")
  }
}

extension Entry {
  fileprivate func scene(in config: Config) throws(ConfigProblem) -> Scene {
    let texts = texts("steps")
    guard !texts.isEmpty else { throw problem(nil, "needs steps, such as \"close left\"") }
    var scene = Scene()
    for text in texts {
      do {
        scene.steps.append(try Scene.Step(text, find: config.device(named:)))
      } catch {
        throw problem("steps", "has \(text.quoted), which cannot run: \(error.message)")
      }
    }
    return scene
  }

  /// A tile that is gone costs only a warning, since the doors must go on working.
  fileprivate func screen(in config: Config, warnings: inout [ConfigProblem]) throws(ConfigProblem)
    -> Screen
  {
    let name = try name()
    guard (try? config.screen(named: name)) == nil else {
      throw problem("name", "\(name.quoted) is taken; each screen needs its own")
    }
    var unused = Dictionary(config.devices.map { ($0.name.lowercased(), $0.name) }) { name, _ in
      name
    }
    var screen = Screen(name, tiles: [])
    for text in texts("tiles") {
      if let tile = unused.removeValue(forKey: text.trimmed().lowercased()) {
        screen.tiles.append(tile)
      } else if warnings.count < Config.mostWarnings {
        do { _ = try config.device(named: text) } catch {
          warnings.append(problem("tiles", "has a tile that is left out: \(error.message)"))
        }
      }
    }
    return screen
  }
}
