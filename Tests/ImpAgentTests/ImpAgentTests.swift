import ImpAgent
import JSON
import TestKit
import Testing

@Suite struct AgentAppTests {
  private func control(_ name: String, of app: String) throws -> AgentApp.Control {
    try #require(AppCatalog.builtIn[app]?.controls.first { $0.name == name })
  }

  @Test func sixAppsAreBuiltInAndEveryResetAsksFirst() {
    #expect(AppCatalog.builtIn.apps.count == 6)
    for action in AppCatalog.builtIn.apps.flatMap(\.actions) {
      #expect(action.wipesSettings == (action.name == "reset"))
    }
    #expect(AppCatalog.builtIn["761ddc8c-e7f5-40d4-87ac-9b06d91a672d"]?.name == "Weather")
  }

  @Test(arguments: [
    ("Clock", "light", "OFF", #"/settings {"setlight":false}"#),
    ("BigClock", "24h", "on", #"/settings {"setmode":true}"#),
    ("MatrixClock", "brightness", "07", #"/settings {"setbright":"7"}"#),
    ("ThermalForecastWorld", "power", "on", #"/actions {"action":"power","power":"1"}"#),
  ])
  func aControlSendsWhatItsAgentReads(app: String, name: String, value: String, sent: String) throws
  {
    let command = try #require(try control(name, of: app).command(setting: value)).command
    #expect("\(command.path) \(command.body.compact)" == sent)
  }

  @Test func aValueOutOfRangeMakesNoOrder() throws {
    for value in ["16", "-1", "1.5", "on", ""] {
      #expect(try control("brightness", of: "Clock").command(setting: value) == nil)
    }
    #expect(try control("light", of: "Clock").command(setting: "1") == nil)
  }

  @Test(
    arguments: [
      ("1", true), ("0\n", false), (#"{"isconnected":true,"ispowered":false}"#, true),
      (#"{"connected":false,"force":true}"#, false), ("1.1.1.1.01.1.01.1.d.1", false),
      ("1.1.1.1.01.1.01.1.c.1", true), ("", nil), ("OK", nil), ("{}", nil), ("2", nil),
      (#"{"isconnected":tr"#, nil), ("1.1.1", nil),
    ] as [(String, Bool?)])
  func everyKnownStatusIsReadAndNoOtherIsGuessed(reply: String, isOnline: Bool?) {
    let status = AgentStatus(reply: Array(reply.utf8), app: AppCatalog.builtIn["BigClock"])
    #expect(status?.isOnline == isOnline)
  }

  @Test(arguments: [
    #"{"mode":true,"bright":9,"on":false,"isconnected":true}"#, "1.1.1.1.09.1.01.0.c.1",
  ])
  func aStatusShowsTheControls(reply: String) throws {
    let app = try #require(AppCatalog.builtIn["BigClock"])
    let status = try #require(AgentStatus(reply: Array(reply.utf8), app: app))
    #expect(app.controls.map { $0.value(in: status) } == ["off", "on", "9"])
  }

  @Test func anAppCodeIsOnlyEverAToken() {
    #expect(
      AgentInfo(reply: Array(#"{"appcode":"A-1","watchsupported":"true"}"#.utf8))?.appCode == "A-1")
    #expect(AgentInfo(reply: Array(#"{"appcode":"A\n1"}"#.utf8)) == nil)
  }

  @Test func aFileAddsAppsAndRenamesKnownOnes() throws {
    let catalog = try AppCatalog.builtIn.adding([
      "apps": [
        ["code": "B14E7692-6D05-4AC6-B66A-AB40C98E3D5B", "name": "Hall clock"],
        ["code": "X", "name": "Feeder", "actions": [["name": "feed", "path": "/feed"]]],
      ]
    ])
    #expect(catalog.apps.count == 7)
    #expect(catalog["hall clock"]?.controls.count == 3)
    #expect(catalog["X"]?.actions.map(\.command.path) == ["/feed"])
  }

  @Test(
    arguments: [
      (["name": "a", "path": "feed"], "apps[0].actions[0].path must be a path such as /settings"),
      (["path": "/a"], "apps[0].actions[0].name must be one line of text"),
      (
        ["name": "a", "path": "/a", "wipe_settings": true],
        "apps[0].actions[0].wipe_settings is not a key; did you mean wipes_settings?"
      ),
    ] as [(JSONValue, String)])
  func aFaultNamesItsPlace(action: JSONValue, message: String) {
    let error = thrown(AppsError.self) {
      try AppCatalog.builtIn.adding(["apps": [["code": "X", "name": "X", "actions": [action]]]])
    }
    #expect(error?.description == message)
  }
}

@Suite struct SyncStringTests {
  private let entries = [
    SyncString.Entry(name: "Hall clock", agentID: "abc_1", appCode: "A-1"),
    SyncString.Entry(name: "Shed", agentID: "def", appCode: ""),
  ]

  @Test func everyDeviceEndsInAnEmptyLine() {
    #expect(SyncString.text(of: entries) == "Hall clock\nabc_1\nA-1\n\nShed\ndef\n\n\n")
  }

  @Test(arguments: [
    "Hall clock\nabc_1\nA-1\n\nShed\ndef\n\n\n",
    "\u{FEFF}Hall clock\r\nabc_1\r\nA-1\r\n\r\nShed\r\ndef",
  ])
  func itIsReadAsPeopleSaveIt(text: String) throws {
    #expect(try SyncString.entries(in: text) == entries)
  }

  @Test(arguments: ["", "clear", "clear\n"])
  func theseMeanNoDevices(text: String) throws { #expect(try SyncString.entries(in: text).isEmpty) }

  @Test(arguments: [("a", 2), ("a\nid/../x\nb\n\n", 2), ("a\nid\nb\nc\nid\n", 4)])
  func aFaultNamesItsLine(text: String, line: Int) {
    #expect(thrown(SyncString.Fault.self) { try SyncString.entries(in: text) }?.line == line)
  }
}
