import TextKit

/// A message that the broker keeps on a door's command topic, and hands to the door each time that
/// it connects. It is the usual reason for a door that opens by itself.
package struct RetainedCommand: Equatable, Sendable {
  package let door: Device
  package let message: Message

  /// What is retained on a topic that is also the door's state topic is its state.
  package init?(_ event: Event) {
    guard case .commandHeard(let door, let message) = event, message.isRetained,
      !message.payload.isEmpty,
      !door.isRead(from: message.topic), door.door?.position?.source.topic != message.topic
    else { return nil }
    self.door = door
    self.message = message
  }

  /// In words that follow the door's name.
  package var warning: String {
    "\(message.quotedPayload) is retained on its command topic \(message.topic.name.escaped), so it"
      + " may move whenever it reconnects; run `garagectl doctor --fix`, and turn retain off in"
      + " whatever sent that"
  }
}
