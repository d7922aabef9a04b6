import GarageCore
import GarageKeys
import TextKit

extension Config {
  /// Reads the entries that name other devices.
  mutating func readScenesAndScreens(in root: Entry) throws(ConfigProblem) {
    for entry in root.entries("scenes") {
      let name = try entry.name()
      guard let index = devices.firstIndex(where: { $0.name == name }) else { continue }
      if devices[index].kind == .button {
        devices[index] = try entry.scene(sending: devices[index])
      } else {
        devices[index].role = .scene(try entry.scene(in: self))
      }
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
  /// A scene that another system runs, as Home Assistant's are: its one step presses `button`.
  fileprivate func scene(sending button: Device) throws(ConfigProblem) -> Device {
    guard self["steps"] == nil else {
      throw problem("steps", "competes with command_topic; keep one")
    }
    var (scene, inner) = (button, button)
    inner.name += " (message)"
    let step = try? Scene.Step("trigger it") { _ in inner }
    scene.role = .scene(Scene(steps: step.map { [$0] } ?? []))
    return scene
  }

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
      } else if warnings.count < ConfigProblem.mostWarnings {
        do { _ = try config.device(named: text) } catch {
          warnings.append(problem("tiles", "has a tile that is left out: \(error.message)"))
        }
      }
    }
    return screen
  }
}
