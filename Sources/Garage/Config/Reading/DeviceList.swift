import AdafruitIO
import GarageCore
import GarageKeys
import TextKit

/// Collects the devices of all lists, and checks what no single entry can show.
struct DeviceList {
  private struct Item {
    let device: Device
    let entry: Entry
    /// A preset knows which message on a door's command topic is only a question.
    let isRequestFromPreset: Bool
  }

  private var items: [Item] = []
  private var names: Set<String> = []
  private let username: String?
  private let isAdafruit: Bool

  init(account: Account, broker: Broker?) {
    username = account.username
    isAdafruit = broker?.service == .adafruit
  }

  mutating func add(_ written: Entry, as kind: DeviceKind) throws(ConfigProblem) {
    let entry = try written.withPreset(for: kind, username: username)
    // A scene that is one message passes every check that a button does.
    let isMessage = kind == .scene && entry["command_topic"] != nil
    var device = try entry.device(of: isMessage ? .button : kind)
    try entry.applyAdafruitRules(to: &device, account: isAdafruit ? username ?? "" : nil)
    guard names.insert(device.name.lowercased()).inserted else {
      throw entry.problem("name", "\(device.name.quoted) is taken; names must differ in all lists")
    }
    let isFromPreset = ["request_topic", "request_payload"].allSatisfy {
      written[$0] == nil && entry[$0] != nil
    }
    items.append(Item(device: device, entry: entry, isRequestFromPreset: isFromPreset))
  }

  /// The devices, once it is sure that only the door machine can reach a door.
  func finished() throws(ConfigProblem) -> [Device] {
    var doors: [Topic: Device] = [:]
    for item in items {
      if let topic = item.device.door?.actuator?.topic { doors[canonical(topic)] = item.device }
    }
    for item in items {
      let device = item.device
      var aims = [
        (key: "request_topic", topic: item.isRequestFromPreset ? nil : device.request?.topic)
      ]
      aims.append(("command_topic", device.kind == .door ? nil : device.commandTopic))
      aims.append(("close_warning", device.door?.closeWarning?.signal.topic))
      for (key, topic) in aims {
        guard let door = topic.flatMap({ doors[canonical($0)] }) else { continue }
        throw item.entry.problem(
          key,
          "is the command topic of the door \(door.name), which any message may move;"
            + " use another topic, and open, close or trigger for the door")
      }
    }
    return items.map(\.device)
  }

  /// Adafruit IO has several topics for each feed.
  private func canonical(_ topic: Topic) -> Topic {
    isAdafruit ? Topic(Feed.canonical(topic.name), on: topic.link) : topic
  }
}
