import GarageConfig
import GarageCore
import GarageDevices
import GarageLinks
import GarageViews
import JSON
import Platform
import TextKit

/// `init` on a terminal: the broker and the login, or an ESPHome device, and then the doors.
struct Interview {
  private let context: CommandContext

  init(_ context: CommandContext) { self.context = context }

  func run() throws(Failure) {
    let answer = try askForBroker(after: nil)
    if answer.trimmed().lowercased() == "esphome" {
      try setUpESPHome()
    } else if try setUpBroker(at: answer).broker?.service == .adafruit {
      offerAdaBox()
    } else {
      offerDiscovered()
      offerDoors()
    }
    try offerAssumption()
    context.restartClock()
    if context.invocation.path == ["init"] { try showDoors() }
  }

  private func setUpESPHome() throws(Failure) {
    while true {
      let address = try ask("The ESPHome device's name or address, such as garage.local")
      guard let key = Prompt.secret("Its encryption key, or Enter if it has none") else {
        throw Self.ended
      }
      do throws(Failure) {
        let device = try ESPHomeDevice(address: address, key: key.trimmed().isEmpty ? nil : key)
        try offer(Discovered(context, on: device))
        guard context.file.isBlank else { return }
      } catch {
        complain(error.message)
        if Prompt.confirm("Try again?", default: true) { continue }
      }
      throw Failure(.usage, "nothing was saved")
    }
  }

  private func askForBroker(after previous: String?) throws(Failure) -> String {
    if previous == nil {
      say("With no broker, answer \"esphome\" for a ratgdo, Konnected or Athom as it was sold.")
    }
    return try ask(
      "Your MQTT broker's host or URL, or \"adafruit\" for Adafruit IO",
      default: previous ?? "localhost")
  }

  private func setUpBroker(at firstAnswer: String) throws(Failure) -> Config {
    var (place, previous): (String, Config?) = (firstAnswer, nil)
    while true {
      let settings = try askForSettings(of: place, after: previous)
      do throws(Failure) {
        let (document, config) = try context.file.preview(settings.apply)
        settings.explain(document)
        previous = config
        if let failure = try Init.tryLogin(config, context) { throw failure }
      } catch {
        complain(error.message)
        if Prompt.confirm("Try again?", default: true) {
          place = try askForBroker(after: place)
          continue
        }
        guard error.code == .unreachable, Prompt.confirm("Save it anyway?", default: false) else {
          throw Failure(error.code, "nothing was saved")
        }
      }
      let config = try context.file.edit(settings.apply)
      say("Saved \(context.file.path.escaped).")
      return config
    }
  }

  /// The answers of a `previous` try are the defaults. Every key is set or removed, so that none
  /// is left over from another broker.
  private func askForSettings(of answer: String, after previous: Config?) throws(Failure)
    -> ConnectionSettings
  {
    func change(_ key: JSONStep, _ text: String) -> KeyChange {
      KeyChange([key], text.isEmpty ? nil : .string(text))
    }
    let url = ConnectionSettings.url(for: answer)
    let broker = (try? BrokerURL(url, hasLogin: false)).map { Broker(url: $0) }
    let isAdafruit = broker?.service == .adafruit
    func askForAuthority(hasLogin: Bool) throws(Failure) -> String? {
      guard (try? BrokerURL(url, hasLogin: hasLogin))?.scheme.usesTLS == true, !isAdafruit else {
        return nil
      }
      return try ask(
        "Its CA file, if the system does not trust it", default: previous?.broker?.caFile)
    }
    var authority = try askForAuthority(hasLogin: false)
    let username = try ask(
      isAdafruit ? "Adafruit IO user name" : "User name, if it needs one",
      default: previous?.account.username)
    guard
      let password = username.isEmpty
        ? "" : Prompt.secret(isAdafruit ? "Adafruit IO key" : "Password")
    else { throw Self.ended }
    if authority == nil { authority = try askForAuthority(hasLogin: !username.isEmpty) }
    var settings = ConnectionSettings()
    settings.broker = [change("url", url), change("ca_file", KeyFlags.anchored(authority ?? ""))]
    settings.dropsCertificates = true
    settings.account = [
      change("username", username), change("password", isAdafruit ? password.trimmed() : password),
      change("password_file", ""), change("password_command", ""),
    ]
    return settings
  }

  private func offerAdaBox() {
    for side in ["left", "right"]
    where Prompt.confirm("Add the \(side) door of an AdaBox003 garage monitor?", default: true) {
      add(["name": .string(side), "preset": "adabox", "id": .string(side)])
    }
  }

  private func offerDiscovered() {
    guard Prompt.confirm("Look for devices that announce themselves?", default: true)
    else { return }
    do { try offer(Discovered(context)) } catch { complain(error.message) }
  }

  private func offer(_ discovered: Discovered) throws(Failure) {
    var found = discovered
    found.showTable()
    if !found.offered.isEmpty, Prompt.confirm("Add the new ones?", default: true) {
      try found.add([])
    }
    for door in found.assuming
    where Prompt.confirm("\(door.name) only assumes its state. Add it?", default: false) {
      try found.add([door.name])
    }
    found.showSummary(suggestsAdding: false)
  }

  private func offerDoors() {
    while let name = Prompt.line("Name of a door to add, or Enter to finish"), !name.isEmpty {
      guard let entry = try? askForDoor(named: name) else { return }
      add(entry)
    }
  }

  private func askForDoor(named name: String) throws(Failure) -> JSONValue {
    var entry: JSONValue = ["name": .string(name)]
    let makes = Preset.all.filter { $0.recipes[.doors] != nil }.map(\.name)
    say("Known controllers: \(makes.joined(separator: ", ")).")
    while case let make = try ask("Its controller, or Enter to give its topics"), !make.isEmpty {
      do throws(PresetError) {
        let recipe = try Preset.recipe(named: make, for: .doors)
        entry["preset"] = .string(make.lowercased())
        entry["id"] = JSONValue(Prompt.line("Its \(recipe.id), such as \(recipe.example)"))
        return entry
      } catch {
        complain(error.description)
      }
    }
    for (key, question) in [
      ("state_topic", "The topic on which it reports"),
      ("command_topic", "The topic on which it takes OPEN and CLOSE, or Enter to only watch it"),
    ] {
      let topic = try ask(question)
      if !topic.isEmpty { entry[key] = .string(topic) }
    }
    return entry
  }

  private func add(_ door: JSONValue) {
    guard let section = ConfigSection.all.first(where: { $0.kind == .door }) else { return }
    do { try Add.save(door, in: section, for: context) } catch { complain(error.message) }
  }

  /// For the doors that the config had already.
  private func offerAssumption() throws(Failure) {
    for door in ListItem.all(in: try context.file.document().root)
    where door.value[AssumedClosed.key] == nil && AssumedClosed.isOpenQuestion(for: door.value) {
      let answer = Prompt.confirm(AssumedClosed.question(about: door.name), default: false)
      try context.file.edit {
        try $0.apply(
          [KeyChange([.key(AssumedClosed.key)], .bool(answer))],
          at: ListItem(door.name, in: $0.root).path)
      }
    }
  }

  /// It only listens: sent to a mistyped topic, even a state request could be a press.
  private func showDoors() throws(Failure) {
    let config = try context.file.load().config
    var doors = config.doors.filter { !$0.sources.isEmpty }
    guard !doors.isEmpty else { return say("Add devices later with `garagectl add`.") }
    for index in doors.indices { doors[index].request = nil }
    let workspace = context.workspace(for: config)
    let snapshot = try context.snapshot(of: doors, in: workspace)
    say(Table.text(StatusView(snapshot.statuses, from: .current).rows))
    let isWell = snapshot.statuses.allSatisfy { $0.state.value != nil }
    say(isWell ? "Next: `garagectl watch`." : "Next: `garagectl doctor` looks for the cause.")
  }

  private func ask(_ question: String, default fallback: String? = nil) throws(Failure) -> String {
    guard let answer = Prompt.line(question, default: fallback ?? "") else { throw Self.ended }
    return answer
  }

  private func say(_ text: String) { Console.errors.line(text) }

  private static let ended = Failure(.usage, "set-up was broken off, and nothing was saved")
}
