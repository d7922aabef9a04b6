import Foundation
import Testing

/// Holds the sources to the table of targets in docs/development/architecture.md.
@Suite struct LayeringTests {
  private let targets: [(name: String, isPure: Bool)]

  init() throws {
    targets = try read(Home.project + "/docs/development/architecture.md").lines.compactMap {
      line in
      line.firstMatch(of: /^\| `(\w+)` \| (yes )?\|/).map { (String($0.1), $0.2 != nil) }
    }
  }

  private func sources(in folder: String) throws -> [(file: String, text: String)] {
    let path = "\(Home.project)/Sources/\(folder)"
    return try FileManager.default.subpathsOfDirectory(atPath: path)
      .filter { $0.hasSuffix(".swift") }.sorted()
      .map { (URL(filePath: $0).lastPathComponent, try read("\(path)/\($0)")) }
  }

  /// Each target's folder in `Sources`, by the target's name.
  private func folders() throws -> [String: String] {
    let list = {
      try FileManager.default.contentsOfDirectory(atPath: Home.project + "/Sources/" + $0)
    }
    var folders = ["garagectl": "garagectl"]
    for layer in try list("") where layer != "garagectl" {
      for name in try list(layer) {
        folders[layer == "Garage" ? layer + name : name] = "\(layer)/\(name)"
      }
    }
    return folders
  }

  private func imports(of target: String) throws -> Set<String> {
    Set(
      try sources(in: try #require(try folders()[target])).flatMap(\.text.lines).filter {
        $0.hasPrefix("import ")
      }
      .map { String($0.dropFirst("import ".count)) })
  }

  @Test func theTableHasEveryTarget() throws {
    #expect(try targets.map(\.name).sorted() == (folders().keys.sorted()))
  }

  @Test func eachImportsOnlyFromAboveAndAPureOneOnlyWhatIsPure() throws {
    for (index, target) in targets.enumerated() {
      var allowed = targets[..<index].filter { $0.isPure || !target.isPure }.map(\.name)
      if ["Mosquitto", "Platform", "TextKit"].contains(target.name) { allowed.append("Glibc") }
      #expect(try imports(of: target.name).subtracting(allowed) == [], "in \(target.name)")
    }
  }

  @Test func theSimulatorSharesNothingThatItIsToCheck() throws {
    #expect(
      try imports(of: "GarageSimulator").isSubset(of: [
        "JSON", "Mosquitto", "Platform", "SystemKit", "TextKit",
      ]))
  }

  @Test func onlyTheDoorRunnerGetsPastTheGuardOnDoorTopics() throws {
    let callers = try sources(in: "").filter { $0.text.contains("sendUnchecked(") }.map(\.file)
    #expect(callers.sorted() == ["DoorRunner.swift", "Failsafe.swift", "Monitor.swift"])
  }
}
