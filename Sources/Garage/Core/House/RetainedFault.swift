import TextKit

/// A message that the broker keeps, and should not.
package struct RetainedFault: Equatable, Sendable {
  package enum Kind: Sendable {
    /// It is on a door's command topic, so the door gets it each time that it connects. That is the
    /// usual reason for a door that opens by itself.
    case command
    /// It is a report of the door that has been overruled.
    case stale
  }

  package let kind: Kind
  package let door: Device
  package let message: Message

  /// What is retained on a topic that is also the door's state topic is its state.
  package init?(_ event: Event) {
    guard case .commandHeard(let door, let message) = event, message.isRetained,
      !message.payload.isEmpty,
      !door.isRead(from: message.topic), door.door?.position?.source.topic != message.topic
    else { return nil }
    self.init(.command, message, of: door)
  }

  package init(_ kind: Kind, _ message: Message, of door: Device) {
    self.kind = kind
    self.door = door
    self.message = message
  }

  /// A command is another client's, and may hold a PIN, so it is not quoted.
  package var subject: String {
    "\(kind == .command ? "message" : message.quotedPayload) on \(message.topic.name.escaped)"
  }

  /// In words that follow the door's name.
  package var warning: String {
    guard kind == .command else {
      return "\(message.quotedPayload) is retained on \(message.topic.name.escaped), and is out of"
        + " date; run `garagectl doctor --fix`, and have the controller retain all of its reports"
    }
    return
      "a message is retained on its command topic \(message.topic.name.escaped), so it"
      + " may move whenever it reconnects; run `garagectl doctor --fix`, and turn retain off in"
      + " whatever sent that"
  }
}
