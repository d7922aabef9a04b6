import TextKit

/// Connects a device to an `AdafruitService` as Adafruit's Arduino library does, through the
/// short CSV form of each feed. Its messages count against the account like anybody's.
package final class AdafruitWire: Wire {
  private let device: any SimulatedDevice
  private let service: AdafruitService
  private let timeline: any Timeline
  private var client: AdafruitService.Client?

  package init(
    _ device: any SimulatedDevice, to service: AdafruitService, key: String,
    on timeline: any Timeline
  ) {
    self.device = device
    self.service = service
    self.timeline = timeline
    let client = AdafruitService.Client { [weak self] payload, topic in
      guard let self, let feed = device.commandTopics.first(where: { csv($0) == topic }) else {
        return
      }
      device.receive(String(payload.prefix { $0 != "," }), on: feed)
    } drop: {
    }
    guard service.connect(client, username: service.username, key: key) else { return }
    self.client = client
    for topic in device.commandTopics { _ = service.subscribe(client, to: csv(topic)) }
    device.start(on: self)
  }

  package var now: Seconds { timeline.now }

  package func after(_ delay: Seconds, _ action: @escaping () -> Void) {
    timeline.after(delay, action)
  }

  package func publish(_ payload: String, to topic: String, retained: Bool) {
    if let client { service.publish(payload + ",,,", to: csv(topic), from: client) }
  }

  private func csv(_ topic: String) -> String {
    "\(service.username)/f/\(topic.split(separator: "/").last ?? "")/csv"
  }
}
