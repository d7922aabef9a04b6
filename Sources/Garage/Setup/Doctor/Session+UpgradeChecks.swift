import GarageConfig
import GarageCore
import GarageRuntime
import Platform
import TextKit

extension Session {
  /// The commands that would bring this config's outdated units up to date.
  package var serviceUpdates: [String] {
    [SystemdService(.user, on: loop), SystemdService(.system, on: loop)]
      .map { $0.serving(workspace.file.path) }.filter { $0.isOutdated(for: workspace) }
      .map { $0.command("install") }
  }

  /// Names what 1.1 did otherwise with this config, where no other check comes upon it.
  package func checkUpgrade() -> [Diagnosis] {
    let config = workspace.config
    var notes = serviceUpdates.map { ("service", "its unit is out of date; run `\($0)`") }
    if let typed = try? workspace.file.document().root["broker"]?["url"]?.string,
      let url = config.broker?.url, url.scheme.usesTLS, config.broker?.service == nil,
      (try? BrokerURL(typed, hasLogin: false))?.scheme.usesTLS == false,
      config.account.username != nil
    {
      let cure = "for plain text, run `garagectl broker mqtt://\(typed.escaped)`"
      notes.append(("TLS", "with a login, its bare host means \(url); \(cure)"))
    }
    if let old = workspace.historyScope.formerFile, File.info(old) != nil {
      let cure = "run `garagectl history` once to take in \(old.escaped)"
      notes.append(("files", "$XDG_STATE_HOME no longer moves the state; \(cure)"))
    }
    do { try config.checkRelays(since: Config()) } catch {
      notes.append(("doors", error.message.after(prefix: "not saved: ") ?? error.message))
    }
    for verb in [DoorVerb.close, .stop] {
      let left = config.doors.filter { (try? DoorCommand(verb).publication(for: $0)) == nil }
      guard !left.isEmpty, left.count < config.doors.count else { continue }
      let names = left.map(\.name).listedBriefly()
      let cause =
        "`\(verb.rawValue) --all` cannot command \(names), and exits 2 unless that is needless"
      notes.append(("doors", "\(cause); name the other doors instead"))
    }
    return notes.map { Diagnosis(.note, $0, $1) }
      + config.doors.compactMap { door in
        door.misspelling.map {
          Diagnosis(
            .fault, door.name, "it is not moved while \($0); correct that, or start the key with _")
        }
      }
  }
}

extension DeviceStatus {
  /// The same for a door, as far as that depends on what its controller has said.
  var upgradeNotes: [String] {
    guard let door = device.door else { return [] }
    let isESPHome = device.sources.first?.topic.link.has(.identifiesDoors) == true
    let isPushButton = door.actuator != nil && (!door.isDirectional || settings.togglesOnly)
    var notes: [String] = []
    if cannotMeasureClosed {
      notes.append("no sensor shows that it is down; set assume_closed to accept that")
    }
    if isPushButton, !device.sources.isEmpty, settings.sensing ?? door.sensing == .bottomSwitch {
      notes.append(
        "unless it reports its movement, one unconfirmed close makes `close` exit 5 until it is"
          + " seen closed; take retries out of your scripts")
    }
    if isESPHome, settings.sensing == .bothEnds {
      notes.append(
        "it is read only from its limit switches; if only the close limit is wired, run"
          + " `garagectl edit \(name) --sensor-at bottom`")
    }
    // Of the firmware that 1.1 took for directional, only a ratgdo has no alarm.
    if isESPHome, door.isDirectional, settings.alarmTime == 0 {
      notes.append(
        "a ratgdo's close is a toggle without a photo eye; if this is one, run"
          + " `garagectl edit \(name) --unset directional`")
    }
    return notes
  }
}
