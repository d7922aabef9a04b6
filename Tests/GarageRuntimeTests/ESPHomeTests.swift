import GarageCore
import GarageLinks
import GarageSimulator
import JSON
import Platform
import SimulatedWorld
import SystemKit
import Testing
import TextKit

/// An ESPHome device in the simulated world. Its door travels for 8 s.
private final class Controller: Timeline {
  private(set) var commands: [(word: String, time: Seconds, wasMoving: Bool)] = []
  private(set) var process: SimulatedProcess
  private(set) lazy var device = SimulatedESPHome(
    model, name: hosts[0], key: key, travelTime: 8, on: self, ciphers: OpenSSL())
  private let model: SimulatedESPHome.Model
  private let hosts: [String]
  private let key: String?

  init(
    _ model: SimulatedESPHome.Model, at hosts: [String] = ["garage"], key: String? = nil,
    in home: Household
  ) {
    self.model = model
    self.hosts = hosts
    self.key = key
    process = SimulatedProcess(on: Machine(in: home.world))
    home.world.ciphers = OpenSSL()
    device.commandReceived = { [unowned self] in commands.append(($0, now, device.motor.isMoving)) }
    listen()
  }

  var words: [String] { commands.map(\.word) }
  var now: Seconds { process.world.now }

  func after(_ delay: Seconds, _ action: @escaping () -> Void) {
    process.world.after(delay, action)
  }

  func restart() {
    process.kill()
    device.dropClients()
    process = SimulatedProcess(on: process.machine)
    after(2, listen)
  }

  private func listen() {
    for host in hosts { process.world.servers[host] = (process, device.accept) }
  }
}

@Suite struct ESPHomeTests {
  private static let key = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
  private let home = Household()

  private func door(_ name: String = "left", _ keys: JSONValue = [:], directional: Bool = false)
    -> JSONValue
  {
    var place = keys
    place["host"] = keys["host"] ?? "garage"
    return [
      "name": .string(name), "esphome": place, "travel_time": 10, "directional": .bool(directional),
    ]
  }

  private func survey(key: String? = nil) throws -> Result<[JSONValue], Failure> {
    var result: Result<[JSONValue], Failure>?
    let process = SimulatedProcess(on: home.machine)
    ESPHomeSurvey(
      of: try ESPHomeDevice(address: "garage", key: key), deadline: process.uptime + 5,
      on: process.system
    ) { result = $0.map { $0.findings.filter { $0.list == .doors }.map(\.keys) } }
    home.pass(6)
    return try #require(result)
  }

  @Test func aHubSeesADoorThatCannotBeReachedAsOffline() throws {
    home.configure(["doors": [door()], "publish": ["doors": "left"]])
    let words = home.listen(to: "garagectl/home/left/availability")
    try home.watch()
    home.pass(20)
    #expect(words() == ["offline"])
    let controller = Controller(.ratgdo, in: home)
    home.pass(60)
    controller.restart()
    home.pass(60)
    #expect(words() == ["offline", "online", "offline", "online"])
  }

  @Test(arguments: SimulatedESPHome.Model.allCases)
  func eachFirmwareIsRecognisedAndItsDoorOpensAndCloses(model: SimulatedESPHome.Model) throws {
    let controller = Controller(model, in: home)
    var entry = try #require(survey().get().first)
    #expect((entry["directional"] == true) == (model == .blaQ))
    #expect((entry["esphome"]?["stop"] == true) == [.ratgdo, .ratgdoDisco, .blaQ].contains(model))
    let isMeasured = model != .optimistic && model != .white
    #expect(entry["assume_closed"] == (isMeasured ? nil : false))
    entry["name"] = "left"
    home.configure(["doors": [entry]])
    #expect(try home.run(.open, "left") == .done)
    home.pass(30)
    #expect(try home.status()?.doorState == .open)
    #expect(try home.status()?.isAssumed == (model == .optimistic))
    #expect(try home.run(.close, "left") == (isMeasured ? .done : .unconfirmed))
    #expect(controller.words == ["open", "close"] && controller.device.motor.isShut)
  }

  @Test(arguments: [SimulatedESPHome.Model.whiteWired, .athom, .optimistic, .ratgdoDryContact])
  func aPushButtonIsNeverPressedOnItsWayUp(model: SimulatedESPHome.Model) throws {
    let controller = Controller(model, in: home)
    home.configure(["doors": [door()]])
    try home.watch()
    _ = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(4)
    #expect(try home.run(.close, "left") == .refused)
    #expect(throws: Failure.self) { try home.run(.stop, "left") }
    #expect(controller.words == ["open"])
  }

  @Test(arguments: [false, true])
  func aWhiteThatHasLeftTheTopIsClosingAndGetsNoSecondPress(isWatched: Bool) throws {
    let controller = Controller(.white, in: home)
    var entry = door()
    (entry["travel_time"], entry["assume_closed"]) = (20, true)
    home.configure(["doors": [entry]])
    if isWatched { try home.watch() }
    #expect(try home.run(.open, "left") == .done)
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(9)
    #expect(try home.status()?.doorState == .closing)
    #expect(try home.run(.open, "left") == .refused)
    // It beeped for 5 s, so it has not yet been off the top for its travel time.
    home.pass(13)
    #expect(close.codes == [])
    home.pass(7)
    #expect(close.codes == [.done] && controller.device.motor.isShut)
    #expect(try home.status()?.isAssumed == true && controller.words == ["open", "close"])
  }

  /// konnected-esphome#26: the sensor misses the open door, and says closed all day.
  @Test func aWhitesClosedIsNoYesUnlessItsSensorIsAtTheBottom() throws {
    let controller = Controller(.white, in: home)
    home.configure(["doors": [door()]])
    #expect(try home.outcome(.close) == .unmeasured && controller.words == [])
    var entry = door()
    entry["sensor_at"] = "bottom"
    home.configure(["doors": [entry]])
    #expect(try home.outcome(.close) == .already(.closed))
  }

  @Test func aDryContactRatgdoIsConfirmedOnlyByItsLimitSwitches() throws {
    let controller = Controller(.ratgdoDryContact, in: home)
    var entry = door()
    entry["travel_time"] = 20
    home.configure(["doors": [entry]])
    #expect(try home.run(.open, "left") == .done)
    home.world.after(4) { controller.device.motor.stop() }
    #expect(try home.run(.close, "left") == .unconfirmed)
    home.pass(5)
    #expect(try home.status()?.doorState == .stopped)
  }

  @Test(arguments: [SimulatedESPHome.Model.ratgdo, .blaQ])
  func closeNeverRaisesADoorThatToggles(model: SimulatedESPHome.Model) throws {
    let controller = Controller(model, in: home)
    var entry = try #require(survey().get().first)
    entry["name"] = "left"
    home.configure(["doors": [entry]])
    (controller.device.hasPhotoEye, controller.device.togglesOnly) = (false, true)
    for wait in [9.0, 4, 30] {
      controller.device.motor.press()
      home.pass(wait)
    }
    #expect(try home.outcome(.close) == .refused(.unsafeFrom(.stopped)) && controller.words == [])
    controller.device.togglesOnly = false
    #expect(try home.run(.close, "left") == (model == .blaQ ? .done : .refused))
  }

  @Test(arguments: [false, true])
  func aClosingDelayIsWaitedForAndCannotBeCancelled(isDirectional: Bool) throws {
    let controller = Controller(.ratgdoDisco, in: home)
    home.configure(["doors": [door("left", ["stop": true], directional: isDirectional)]])
    #expect(try home.run(.open, "left") == .done)
    controller.device.closingDelay = 15
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(5)
    for verb in [DoorVerb.stop, .open] {
      let run = try home.begin(.door(DoorCommand(verb)), ["left"])
      home.pass(2)
      #expect(run.codes == [.refused] && run.results[0].message.contains("Closing Delay"))
    }
    home.pass(20)
    #expect(close.codes == [.done] && controller.words == ["open", "close"])
  }

  @Test func aContactAndAButtonOnEitherLinkAreADoor() throws {
    let controller = Controller(.athom, in: home)
    let presses = home.listen(to: "relay") { _ in controller.device.motor.press() }
    var entry = door("left", ["entity": "Contact"])
    (entry["command_topic"], entry["payload_toggle"]) = ("relay", "1")
    home.configure(["doors": [entry]])
    #expect(try home.run(.open, "left") == .done && presses() == ["1"] && controller.words == [])
    home.pass(15)
    let part = { (name: JSONValue) -> JSONValue in
      ["name": name, "esphome": ["host": "garage", "entity": name]]
    }
    var sensor = part("Contact")
    sensor["payload_on"] = "on"
    sensor["payload_off"] = "off"
    home.configure([
      "doors": [
        ["name": "left", "sensor": "Contact", "state_closed": "off", "button": "Toggle door"]
      ],
      "sensors": [sensor], "buttons": [part("Toggle door")],
    ])
    #expect(try home.run(.close, "left") == .done && controller.words == ["toggle"])
  }

  @Test func anEndSwitchOutlivesTheLossOfTheOthersLink() throws {
    let controller = Controller(.athom, in: home)
    home.broker.retained["top"] = "OFF"
    let contact: JSONValue = [
      "name": "low", "esphome": ["host": "garage", "entity": "Contact"],
      "map": ["on": "open", "off": "closed"],
    ]
    home.configure([
      "doors": [["name": "left", "sensor": "low", "top_sensor": "top"]],
      "sensors": [contact, ["name": "top"]],
    ])
    let watcher = try home.watch()
    controller.restart()
    home.pass(15)
    #expect(watcher.states(of: "left") == ["closed", "unknown", "closed"])
  }

  @Test func athomsStopIsNotSentEvenIfTheConfigAllowsIt() throws {
    let controller = Controller(.athom, in: home)
    home.configure(["doors": [door("left", ["stop": true], directional: true)]])
    try home.run(.open, "left")
    #expect(try home.run(.stop, "left") == .unreachable)
    #expect(controller.words == ["open"])
  }

  @Test func aControllerThatHasNotHeardFromItsOpenerIsUnknown() throws {
    let controller = Controller(.blaQ, in: home)
    controller.device.isSynced = false
    home.configure(["doors": [door(directional: true)]])
    let watcher = try home.watch()
    #expect(try home.run(.close, "left") == .noState)
    controller.device.isSynced = true
    home.pass(1)
    #expect(watcher.states(of: "left") == ["closed"])
    #expect(controller.words == [])
  }

  @Test func theDoorsOwnButtonIsRefusedAndItsLightIsNot() throws {
    let controller = Controller(.ratgdo, in: home)
    home.configure([
      "doors": [door()],
      "buttons": [["name": "toggle", "esphome": ["host": "garage", "entity": "Toggle door"]]],
      "switches": [["name": "light", "esphome": ["host": "garage", "entity": "Light"]]],
    ])
    #expect(throws: Failure.self) { try home.begin(.control(.press), ["toggle"]) }
    let config = try home.watch().program.workspace.config
    #expect(config.devices.compactMap(\.pressedDoor) == ["left"] && controller.words == [])
  }

  @Test func aDoorThatAReloadAddsGetsItsDevicesLock() throws {
    let controller = Controller(.ratgdo, in: home)
    let heat: JSONValue = [
      ["name": "heat", "esphome": ["host": "garage", "entity": "Temperature"]]
    ]
    home.configure(["sensors": heat])
    let watcher = try home.watch()
    home.configure(["sensors": heat, "doors": [door()]])
    home.pass(3)
    #expect(watcher.states(of: "left").last == "closed" && controller.words == [])
    #expect(home.machine.paths.contains { $0.hasSuffix("-identity.json") })
  }

  @Test func anObstructionForbidsACloseAndAPositionIsReached() throws {
    let controller = Controller(.ratgdo, in: home)
    home.configure(["doors": [door(directional: true)]])
    var command = DoorCommand(.open)
    command.position = 40
    let run = try home.begin(.door(command), ["left"])
    home.pass(10)
    #expect(run.results.first?.outcome == .reached(40))
    controller.device.isObstructed = true
    #expect(try home.outcome(.close) == .refused(.obstructed))
    #expect(controller.words == ["0.4"])
  }

  @Test func twoAddressesOfOneDeviceShareALockAndTwoDevicesDoNot() throws {
    let one = Controller(.athom, at: ["garage", "10.0.0.7"], in: home)
    let other = Controller(.athom, at: ["shed"], in: home)
    home.configure([
      "doors": [
        door("a"), door("b", ["host": "10.0.0.7", "entity": "door"]), door("c", ["host": "shed"]),
      ]
    ])
    #expect(try home.run(.open, "a", "b", "c") == .done)
    #expect(one.words == ["open"] && other.words == ["open"])
  }

  @Test func aWatcherKeepsOneConnectionAndNoticesAFreezeAndARestart() throws {
    let controller = Controller(.ratgdo, key: Self.key, in: home)
    func entry(_ name: JSONValue) -> JSONValue {
      ["name": name, "esphome": ["host": "garage", "key": .string(Self.key), "entity": name]]
    }
    home.configure([
      "doors": [entry("Door")],
      "sensors": [entry("Temperature"), entry("Obstruction"), entry("Wind")],
      "switches": [entry("Light")],
    ])
    let watcher = try home.watch()
    #expect(controller.device.connections == 1 && watcher.states(of: "Temperature") == ["18.3"])
    #expect(
      watcher.warnings.first?.hasPrefix(#"ESPHome at garage:6053 has no sensor "Wind"; "#) == true)
    controller.process.suspend()
    home.pass(10.1)
    #expect(watcher.states(of: "Door") == ["closed", "unknown"])
    controller.restart()
    home.pass(15)
    #expect(watcher.states(of: "Door").last == "closed" && controller.device.connections == 1)
  }

  @Test func eachMistakeWithAKeyHasItsOwnMessage() throws {
    func message(device: String?, ours: String?) throws -> String {
      let controller = Controller(.ratgdo, key: device, in: home)
      defer { withExtendedLifetime(controller) {} }
      guard case .failure(let failure) = try survey(key: ours) else { return "" }
      return failure.message
    }
    #expect(try message(device: Self.key, ours: Self.key) == "")
    #expect(try message(device: Self.key, ours: nil).contains("is encrypted, and needs its key"))
    #expect(
      try message(device: Self.key, ours: "B" + Self.key.dropFirst()).contains("key as wrong"))
    #expect(try message(device: nil, ours: Self.key).contains("remove the key"))
  }

  /// The device restarts, and commands are killed or suspended, at any moment.
  @Test(arguments: 1...12 as ClosedRange<UInt64>)
  func underFaultsNoPressIsRepeatedLateOrUntold(seed: UInt64) throws {
    var dice = SeededRandom(state: seed)
    let controller = Controller(dice.pick([.ratgdoDryContact, .athom, .whiteWired]), in: home)
    var entry = door()
    entry["travel_time"] = 16
    home.configure(["doors": [entry]])
    if dice.chance(0.5) { try home.watch() }
    for _ in 0..<20 {
      let (start, before) = (home.world.now, controller.commands.count)
      let verb: DoorVerb = controller.device.motor.isShut ? .open : .close
      let runs = try (0...dice.pick([0, 1])).map { _ in
        try home.begin(.door(DoorCommand(verb)), ["left"])
      }
      home.pass(dice.pick([0.001, 0.003, 0.008, 0.013, 0.05, 3]))
      switch dice.pick(Array(0..<5)) {
      case 0: controller.restart()
      case 1: runs[0].program.process.kill()
      case 2:
        runs[0].program.process.suspend()
        home.world.after(dice.pick([1.5, 7]), runs[0].program.process.resume)
      default: break
      }
      home.world.run(for: 60) { runs.allSatisfy(\.hasEnded) }
      let presses = controller.commands[before...]
      #expect(presses.count <= 1 && presses.allSatisfy { !$0.wasMoving && $0.time < start + 7.1 })
      let codes = runs.flatMap(\.codes)
      if codes.count == runs.count, codes.allSatisfy({ (3...5).contains($0.rawValue) }) {
        #expect(presses.isEmpty)
      }
      home.pass(dice.pick([0, 12]))
    }
    #expect(controller.commands.count >= 5)
  }
}
