import GarageCore
import GarageKeys
import TextKit

extension Config {
  /// Reads the entries that name other devices.
  mutating func readScenesAndScreens(in root: Entry) throws(ConfigProblem) {
    let (scenes, tabs) = (root.entries("scenes"), root.entries("screens"))
    if scenes.isEmpty, tabs.isEmpty { return }
    let index = NameIndex(devices.map(\.name))
    for entry in scenes {
      guard let position = index.position(of: try entry.name()) else { continue }
      if devices[position].kind == .button {
        devices[position] = try entry.scene(sending: devices[position])
      } else {
        devices[position].role = .scene(try entry.scene(in: self, index))
      }
    }
    var (names, problems) = (Set<String>(), warnings)
    for entry in tabs {
      let screen = try entry.screen(in: self, index, warnings: &problems)
      guard names.insert(screen.name.lowercased()).inserted else {
        throw entry.problem("name", "\(screen.name.quoted) is taken; each screen needs its own")
      }
      screens.append(screen)
    }
    warnings = problems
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
    let step = try? Scene.Step("trigger it", find: { _ in inner }, unknown: Config().unknown)
    scene.role = .scene(Scene(steps: step.map { [$0] } ?? []))
    return scene
  }

  fileprivate func scene(in config: Config, _ index: NameIndex) throws(ConfigProblem) -> Scene {
    let texts = texts("steps")
    guard !texts.isEmpty else { throw problem(nil, "needs steps, such as \"close left\"") }
    let find = { (name: String) in index.position(of: name).map { config.devices[$0] } }
    var scene = Scene()
    for text in texts {
      do {
        scene.steps.append(try Scene.Step(text, find: find, unknown: config.unknown))
      } catch {
        throw problem("steps", "has \(text.quoted), which cannot run: \(error.message)")
      }
    }
    return scene
  }

  /// A tile that is gone costs only a warning, since the doors must go on working.
  fileprivate func screen(in config: Config, _ index: NameIndex, warnings: inout [ConfigProblem])
    throws(ConfigProblem) -> Screen
  {
    var screen = Screen(try name(), tiles: [])
    var taken: Set<Int> = []
    for text in texts("tiles") {
      let positions = index.positions(matching: text)
      screen.tiles += positions.filter { taken.insert($0).inserted }.map { index.names[$0] }
      if positions.isEmpty, NamePattern(text) == nil, warnings.count < ConfigProblem.mostWarnings {
        let cause = config.unknown(text).message
        warnings.append(problem("tiles", "has a tile that is left out: \(cause)"))
      }
    }
    return screen
  }
}
