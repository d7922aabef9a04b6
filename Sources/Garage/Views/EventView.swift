import GarageCore
import JSON
import TextKit

/// What `watch` prints: one line an event, for people or as JSON.
package struct EventView {
  package enum Style {
    case text, json
    /// Only states get a line.
    case format(LineFormat)
  }

  private let style: Style
  private let linkName: (LinkID) -> String
  /// A flood has thousands of events a second, and they share one time.
  private var stamp: (second: Seconds, text: String) = (-1, "")

  package init(_ style: Style, linkName: @escaping (LinkID) -> String) {
    self.style = style
    self.linkName = linkName
  }

  /// Appends the event's line, with its line break, if it has one.
  package mutating func append(
    _ event: Event, from formatter: TimeFormatter, to output: inout [UInt8]
  ) {
    let second = formatter.now.wall.rounded(.down)
    if second != stamp.second { stamp = (second, formatter.timestamp(formatter.now).iso) }
    switch style {
    case .format(let format):
      guard case .state(let report) = event else { return }
      output += format.line(for: report.status, from: formatter).utf8
    case .json:
      guard let members = members(of: event, from: formatter) else { return }
      JSONValue.object([JSONMember("time", .string(stamp.text))] + members).writeCompact(
        to: &output)
    case .text:
      guard let text = text(of: event, from: formatter) else { return }
      output += "\(stamp.text)  \(text)".utf8
    }
    output.append(UInt8(ascii: "\n"))
  }

  /// What an event warns of, if it is a warning of any kind.
  package static func warning(in event: Event) -> String? {
    switch event {
    case .warning(let text, _), .deliveryFailed(let text): text
    case .commandHeard: RetainedFault(event).map { "\($0.door.name): \($0.warning)" }
    case .stuck(let status):
      "\(status.name) is stuck: still \(status.state.text)"
        + " after \((status.device.door?.travelTime ?? 0).durationText)"
    default: nil
    }
  }

  private func text(of event: Event, from formatter: TimeFormatter) -> String? {
    switch event {
    case .state(let report):
      let status = report.status
      let saved = status.savedText(from: formatter).map { ", was " + $0 }
      let note = saved ?? (status.origin == .retained ? " (retained)" : "")
      return "\(status.name): \(status.stateText)\(note)" + (status.hint.map { "; " + $0 } ?? "")
    case .connection(let link, .connecting): return "connecting to \(linkName(link))"
    case .connection(let link, .up): return "connected to \(linkName(link))"
    case .connection(_, .down(let reason, let retry)):
      let delay = retry.map { (($0 - formatter.now.uptime) * 10).rounded() / 10 }
      return reason + (delay.map { "; trying again in \($0.durationText)" } ?? "")
    case .alert(let notice): return notice.line
    default: return Self.warning(in: event).map { "warning: " + $0 }
    }
  }

  private func members(of event: Event, from formatter: TimeFormatter) -> [JSONMember]? {
    switch event {
    case .state(let report):
      let status = report.status
      var members = [
        JSONMember("event", "state"), JSONMember("name", .string(status.name)),
        JSONMember("kind", .string(status.device.kind.rawValue)),
        JSONMember("state", .string(status.state.text)),
        JSONMember("previous", .string(report.previous.text)),
        JSONMember("source", JSONValue(status.sourceName)),
      ]
      members += status.doorMembers
      if status.isObstructed { members.append(JSONMember("obstructed", true)) }
      if let last = status.last {
        members.append(
          JSONMember("last", ["state": .string(last.value), "time": formatter.json(last.time)]))
      }
      return members
    case .connection(let link, let state):
      var members = [
        JSONMember("event", "connection"), JSONMember("state", .string(state.name)),
        JSONMember("link", .string(linkName(link))),
      ]
      if case .down(let reason, _) = state {
        members.append(JSONMember("message", .string(reason)))
      }
      return members
    case .alert(let notice):
      return [
        JSONMember("event", "alert"), JSONMember("type", .string(notice.kind.rawValue)),
        JSONMember("alert", .string(notice.alert)), JSONMember("name", .string(notice.name)),
        JSONMember("state", .string(notice.state)), JSONMember("message", .string(notice.message)),
        JSONMember("priority", .string(notice.priority.rawValue)),
        JSONMember("names", .array(notice.names.map(JSONValue.string))),
      ]
    default:
      return Self.warning(in: event).map {
        [JSONMember("event", "warning"), JSONMember("message", .string($0))]
      }
    }
  }
}
