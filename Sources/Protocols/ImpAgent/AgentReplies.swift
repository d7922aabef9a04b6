import JSON
import TextKit

/// An agent's reply that identifies its app.
package struct AgentInfo: Equatable, Sendable {
  /// The URL paths to try, first to last.
  package static let paths: [String] = ["/controller/info", "/info"]

  package let appCode: String

  package init?(reply: [UInt8]) {
    guard let root = try? JSONValue(parsing: reply),
      let code = (root["appcode"] ?? root["app"])?.string, code.isPlainToken
    else { return nil }
    appCode = code
  }
}

/// An agent's report on its device. The agent runs in the cloud, so it answers for an offline one.
package struct AgentStatus: Equatable, Sendable {
  package let isOnline: Bool
  let details: JSONValue

  /// The URL paths to try, first to last.
  package static func paths(for app: AgentApp?) -> [String] {
    [app?.statusPath, "/controller/state", "/status"].compactMap { $0 }
  }

  /// Nil unless the reply tells whether the device is connected.
  package init?(reply: [UInt8], app: AgentApp?) {
    let text = String(decoding: reply, as: UTF8.self).trimmed()
    let parts = text.split(separator: ".", omittingEmptySubsequences: false)
    let fields = app?.statusFields ?? []
    let truths: [String?: Bool] = ["1": true, "true": true, "0": false, "false": false]
    let answer: Bool?
    if let root = try? JSONValue(parsing: reply) {
      details = root
      answer = truths[(root["isconnected"] ?? root["connected"] ?? root).scalarText]
    } else if parts.count == fields.count, parts.allSatisfy({ String($0).isPlainToken }) {
      details = .object(zip(fields, parts).map { JSONMember($0, .string(String($1))) })
      answer = details["connection"].map { $0 != "d" }
    } else {
      return nil
    }
    guard let answer else { return nil }
    isOnline = answer
  }
}

extension String {
  /// Whether this has the shape of an agent ID or app code, and so is safe in a URL or a line.
  package var isPlainToken: Bool {
    (1...64).contains(utf8.count)
      && allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "-" || $0 == "_") }
  }
}
