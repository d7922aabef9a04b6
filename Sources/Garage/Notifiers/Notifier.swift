import GarageAlerts
import GarageCore
import GarageKeys
import JSON
import SystemKit
import TextKit

/// One way to reach the user: its config keys, and its delivery.
package protocol NotifierKind: Sendable {
  static var type: String { get }
  static var keys: [ConfigKey] { get }
  /// The program that it runs, and the Debian package that has it.
  static var program: (name: String, package: String)? { get }
  init(_ entry: Entry) throws(ConfigProblem)
  /// Where it leads, without secrets.
  var destination: String { get }
  /// Whether a try that may have worked can be made again.
  var mayRepeat: Bool { get }
  /// What is probably not meant, although it is allowed.
  var caution: String? { get }
  /// Makes one try. `done` runs once, and never before this returns.
  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void)
}

extension NotifierKind {
  package var mayRepeat: Bool { true }
  package var caution: String? { nil }
}

package struct DeliveryAttempt {
  let notice: Notice
  /// The same for each try of a notice.
  let id: String
  /// The message, which says so if it comes late.
  let text: String
  let timeout: Seconds
  let processes: any Processes
  let folder: ConfigFolder
  /// The path of the config.
  let config: String
}

/// One entry of the config's notifiers.
package struct Notifier: Equatable, Sendable {
  static let kinds: [any NotifierKind.Type] = [
    Ntfy.self, Apprise.self, Webhook.self, Desktop.self, Sendmail.self, Hook.self,
  ]

  package static let keys: [ConfigKey] =
    [
      ConfigKey("name", .text, "What alerts call it"),
      ConfigKey("type", .choice(kinds.map { $0.type }), "How it reaches you"),
    ]
    + kinds.flatMap { $0.keys }.uniqued(by: \ConfigKey.name)
    + [ConfigKey("timeout", .duration, "The longest that one delivery may take", default: "30")]

  package let name: String
  package let type: String
  package private(set) var kind: any NotifierKind
  private let timeout: Seconds
  private let written: JSONValue

  package init(_ entry: Entry) throws(ConfigProblem) {
    name = try entry.name()
    guard let chosen = Self.kinds.first(where: { $0.type == entry.choice("type") }) else {
      throw entry.problem(nil, "needs a type: \(Self.kinds.map { $0.type }.listed())")
    }
    type = chosen.type
    kind = try chosen.init(entry)
    timeout = try entry.timeout() ?? 30
    written = .object(entry.members)
    for other in Self.kinds where other.type != type {
      let foreign = other.keys.filter { key in !chosen.keys.contains { $0.name == key.name } }
      guard let key = foreign.first(where: { entry[$0.name] != nil }) else { continue }
      throw entry.problem(key.name, "is for the type \(other.type), not \(type); remove it")
    }
  }

  package static func == (left: Notifier, right: Notifier) -> Bool { left.written == right.written }

  /// Each place that it leads to, with a notifier for that place alone. One that is dead then never
  /// makes another hear a notice twice.
  package var recipients: [(id: String, notifier: Notifier)] {
    let settings = (written.members ?? []).filter { !["name", "timeout"].contains($0.key) }
    var places: [(text: String, kind: any NotifierKind)] = [
      (JSONValue.object(settings.sorted { $0.key < $1.key }).compact, kind)
    ]
    if let apprise = kind as? Apprise { places = apprise.eachURL.map { ($0, Apprise(url: $0)) } }
    return places.enumerated().map { index, place in
      var single = self
      single.kind = place.kind
      let recipient = Recipient(
        name: name, address: Path.digest(of: place.text), number: places.count > 1 ? index + 1 : nil
      )
      return (recipient.id, single)
    }
  }

  package func send(
    _ notice: Notice, id: String, at now: Instant, using processes: any Processes,
    in folder: ConfigFolder, config: String, done: @escaping (DeliveryResult) -> Void
  ) {
    let attempt = DeliveryAttempt(
      notice: notice, id: id, text: notice.text(at: now), timeout: timeout, processes: processes,
      folder: folder, config: config)
    kind.send(attempt, done: done)
  }
}
