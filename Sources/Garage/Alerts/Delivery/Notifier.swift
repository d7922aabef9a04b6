import TextKit

/// One entry of the config's notifiers: a way to reach the user.
package struct Notifier: Equatable, Sendable {
  package enum Channel: Equatable, Sendable {
    case desktop
    case ntfy(WebAddress, token: String?)
    case mail(to: String)
    case command([String])
  }

  package var name: String
  package var channel: Channel
  package var timeout: Seconds = 30

  package init(_ name: String, _ channel: Channel) {
    self.name = name
    self.channel = channel
  }

  package var type: String {
    switch channel {
    case .desktop: "desktop"
    case .ntfy: "ntfy"
    case .mail: "mail"
    case .command: "command"
    }
  }

  /// Where it leads, without secrets. An ntfy topic is one, and a command's arguments may be.
  package var destination: String {
    switch channel {
    case .desktop: "this desktop"
    case .ntfy(let address, _): address.host
    case .mail(let recipient): recipient
    case .command(let arguments): arguments.first ?? ""
    }
  }

  /// A message told twice is a nuisance, but a command run twice may move something twice.
  package var mayRepeat: Bool {
    if case .command = channel { false } else { true }
  }
}
