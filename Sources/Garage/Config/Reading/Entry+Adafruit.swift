import AdafruitIO
import GarageCore
import GarageKeys
import TextKit

extension Entry {
  /// Holds a device to what Adafruit IO and the AdaBox can safely be sent. `account` is the user
  /// name, if the broker is Adafruit IO.
  func applyAdafruitRules(to device: inout Device, account: String?) throws(ConfigProblem) {
    let preset = device.preset?.lowercased()
    if preset == "adabox", let payloads = device.door?.actuator?.payloads,
      payloads[.stop] != nil || payloads.values.contains(where: { $0 != "1" })
    {
      throw problem(nil, "is an AdaBox, to which a 0 or a word is a press; remove its payload keys")
    }
    guard account != nil || preset == "adafruit" else { return }
    device.isReplyStored = device.request?.topic.name.hasSuffix("/get") ?? false
    guard let account else { return }
    let buzzers: [Topic?] = (device.door?.closeWarnings ?? []).map { $0.signal.topic }
    let others = [device.commandTopic, device.request?.topic] + buzzers
    let topics = (House([device], hearsCommands: true).topics + others.compactMap { $0 }).filter {
      $0.link == .broker
    }
    guard !account.isEmpty || topics.isEmpty else {
      throw problem(nil, "needs your Adafruit IO user name; see `garagectl account --help`")
    }
    if let foreign = topics.first(where: { !Feed.isTopic($0.name, of: account) }) {
      throw problem(
        nil,
        "uses the topic \(foreign.name.quoted), for which Adafruit IO would ban the account;"
          + " use the preset adafruit with a feed's key as id")
    }
  }
}
