import Foundation
import JSON
import Testing

private let oldProgram = ProcessInfo.processInfo.environment["GARAGECTL_OLD"]

/// Release 1.0 runs beside this one, in one home. `make test-upgrade` builds it.
@Suite(.endToEnd, .enabled(if: oldProgram != nil)) struct UpgradeTests {
  @Test(arguments: [true, false]) func aWatcherOfOneReleaseServesCommandsOfBoth(isOld: Bool) throws
  {
    let (home, old) = (try Home(), try #require(oldProgram))
    let (watching, commanding) = isOld ? (old, Home.program) : (Home.program, old)
    func start(_ program: String, _ words: String...) throws -> Child {
      try Child([program] + words, environment: home.environment, folder: home.path)
    }
    let client = try home.broker.client()
    try client.subscribe("set/+")
    try home.configure([
      "doors": .array(
        (0...10).map {
          [
            "name": "d\($0)", "state_topic": "state/\($0)", "command_topic": "set/\($0)",
            "travel_time": 100,
          ]
        })
    ])
    let watcher = Watcher(child: try start(watching, "watch", "--json"))
    try watcher.expectConnection("up")

    // Nothing is retained, so only the watcher knows a state.
    for door in 0..<10 {
      try home.publish("state/\(door)", "open")
      try watcher.expect("d\(door)", "open")
      #expect(try start(commanding, "status", "d\(door)").expect(exit: 0).output == "open\n")
      let runs = try [commanding, watching, commanding].map {
        try start($0, "close", "d\(door)", "--no-wait", "--timeout", "50")
      }
      for run in runs { try run.expect(exit: 0) }
      try client.settle()
      #expect(client.texts(on: "set/\(door)") == ["CLOSE"])
    }

    // A press that only the watcher has seen holds the other release's command back.
    try home.publish("set/10", "CLOSE")
    try home.publish("state/10", "open")
    try watcher.expect("d10", "open")
    try start(commanding, "close", "d10", "--timeout", "50").expect(exit: 5)
    try client.settle()
    #expect(client.texts(on: "set/10") == ["CLOSE"])
  }
}
