import JSON
import TextKit

/// Adafruit IO's rules for one free account, as its documentation gives them: feeds in several
/// forms, `/get` in place of retained messages, a throttle, and bans.
package final class AdafruitService {
  package final class Client {
    fileprivate let deliver: (_ payload: String, _ topic: String) -> Void
    fileprivate let drop: () -> Void
    fileprivate var topics: Set<String> = []

    package init(
      deliver: @escaping (_ payload: String, _ topic: String) -> Void, drop: @escaping () -> Void
    ) {
      self.deliver = deliver
      self.drop = drop
    }
  }

  package enum Tally: CaseIterable, Sendable {
    case connection, subscription, publication, failedSubscription, failedPublication

    /// The most that are allowed in a minute.
    fileprivate var limit: Int {
      switch self {
      case .connection: 20
      case .subscription: 100
      case .publication: 30
      case .failedSubscription, .failedPublication: 10
      }
    }
  }

  package let username: String
  /// When each ban began.
  package private(set) var bans: [Seconds] = []
  private let key: String
  private let timeline: any Timeline
  private var clients: [Client] = []
  private var values: [String: String] = [:]
  private var tallies: [Tally: [Seconds]] = [:]
  private var bannedUntil: Seconds = -.infinity

  package init(username: String, key: String, on timeline: any Timeline) {
    self.username = username
    self.key = key
    self.timeline = timeline
  }

  /// How many were counted in the last minute.
  package func count(of tally: Tally) -> Int {
    tallies[tally, default: []].count { $0 > timeline.now - 60 }
  }

  /// Returns whether the login is accepted.
  package func connect(_ client: Client, username: String?, key: String?) -> Bool {
    guard username == self.username else { return false }
    enforce(.connection)
    guard key == self.key, timeline.now >= bannedUntil else { return false }
    clients.append(client)
    return true
  }

  package func disconnect(_ client: Client) { clients.removeAll { $0 === client } }

  /// Returns whether the subscription is granted.
  package func subscribe(_ client: Client, to topic: String) -> Bool {
    enforce(.subscription)
    guard feed(of: topic) != nil || topic == "\(username)/throttle" || topic == "\(username)/errors"
    else {
      reject("SUBSCRIBE", topic, .failedSubscription)
      return false
    }
    client.topics.insert(topic)
    return true
  }

  package func unsubscribe(_ client: Client, from topic: String) { client.topics.remove(topic) }

  package func publish(_ payload: String, to topic: String, from client: Client) {
    guard timeline.now >= bannedUntil else { return }
    let isRequest = topic.hasSuffix("/get")
    let subject = isRequest ? String(topic.dropLast(4)) : topic
    guard let feed = feed(of: subject) else { return reject("PUBLISH", topic, .failedPublication) }
    // The documentation does not say whether a `/get` counts as a publication; assume it does.
    guard count(of: .publication) < Tally.publication.limit else { return throttle() }
    enforce(.publication)
    if isRequest { return send(feed.key, to: client, only: subject) }
    let inner = (try? JSONValue(parsing: Array(payload.utf8)))?["value"]?.scalarText
    values[feed.key] = feed.form == "csv" ? String(payload.prefix { $0 != "," }) : inner ?? payload
    for client in clients { send(feed.key, to: client) }
  }

  private func feed(of topic: String) -> (key: String, form: String)? {
    let levels = topic.split(separator: "/", omittingEmptySubsequences: false).map(String.init)
    guard 3...4 ~= levels.count, levels[0] == username, ["f", "feeds"].contains(levels[1]),
      !["", "+", "#"].contains(levels[2]), levels.count == 3 || ["json", "csv"].contains(levels[3])
    else { return nil }
    return (levels[2], levels.count == 4 ? levels[3] : "")
  }

  private func send(_ key: String, to client: Client, only wanted: String? = nil) {
    guard let value = values[key] else { return }
    for topic in client.topics.sorted() where topic == wanted ?? topic {
      guard let feed = feed(of: topic), feed.key == key else { continue }
      let json: JSONValue = ["key": .string(key), "last_value": .string(value)]
      client.deliver(["json": json.compact, "csv": value + ",,,"][feed.form] ?? value, topic)
    }
  }

  private func throttle() {
    let oldest = tallies[.publication, default: []].first { $0 > timeline.now - 60 } ?? 0
    let wait = Int((oldest + 60 - timeline.now).rounded(.up))
    announce(
      "\(username) data rate limit reached, \(wait) seconds until throttle released", "throttle")
    enforce(.failedPublication)
  }

  private func reject(_ action: String, _ topic: String, _ tally: Tally) {
    announce("client 127.0.0.1 \(action) \(topic) rejected, not a valid resource topic", "errors")
    enforce(tally)
  }

  private func enforce(_ tally: Tally) {
    let now = timeline.now
    tallies[tally] = tallies[tally, default: []].filter { $0 > now - 60 } + [now]
    guard count(of: tally) > tally.limit, now >= bannedUntil else { return }
    bans.append(now)
    let length = min(3600, 30 * bans.count { $0 > now - 3600 })
    bannedUntil = now + Seconds(length)
    announce("enforcement limit reached, your account is banned for \(length) seconds", "errors")
    for client in clients { client.drop() }
  }

  private func announce(_ text: String, _ channel: String) {
    let topic = "\(username)/\(channel)"
    for client in clients where client.topics.contains(topic) { client.deliver(text, topic) }
  }
}
