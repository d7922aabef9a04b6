import TextKit

/// One HTTP request, made by `curl`. All of it goes by pipe, as any part may be a secret. It is
/// sent once, follows no redirect, and ignores `~/.curlrc`.
public struct WebRequest: Equatable, Sendable {
  public struct Reply: Equatable, Sendable {
    public let status: Int
    public let body: [UInt8]

    public var isSuccess: Bool { (200..<300).contains(status) }
  }

  /// Why there is no reply. It never quotes the request, and so is safe to show.
  public struct Fault: Error, Equatable, Sendable {
    public let reason: String
    /// Whether the server may have acted on the request all the same.
    public let mayHaveArrived: Bool
  }

  public var address: WebAddress
  public var headers: [String: String]
  /// With a body it is a POST, and otherwise a GET.
  public var body: String?
  public var timeout: Seconds
  public var replyLimit: Int

  public init(
    _ address: WebAddress, headers: [String: String] = [:], body: String? = nil, timeout: Seconds,
    replyLimit: Int = 65536
  ) {
    self.address = address
    self.headers = headers
    self.body = body
    self.timeout = timeout
    self.replyLimit = replyLimit
  }

  /// `done` runs once, and never before this returns. Cancelling gives up early.
  @discardableResult
  public func send(using processes: any Processes, done: @escaping (Result<Reply, Fault>) -> Void)
    -> Cancellable
  {
    let curl = processes.locate("curl") ?? "curl"
    var launch = Launch(
      [curl, "--disable", "--config", "-"], input: curlConfig, timeout: timeout + 1)
    launch.outputLimit = replyLimit
    return processes.run(launch) { done(outcome(of: $0)) }
  }

  private var curlConfig: String {
    var settings = [
      ("url", address.text), ("proto", "=http,https"), ("user-agent", "garagectl"),
      ("max-time", (max(1, (timeout * 1000).rounded()) / 1000).plainText),
      ("write-out", "%{stderr}%{http_code} %{size_request}"),
    ]
    // A proxy would read a plain request that was meant to stay on this machine.
    if address.isLoopback { settings.append(("noproxy", "*")) }
    settings += headers.sorted { $0.key < $1.key }.map { ("header", "\($0): \($1)".escaped) }
    if let body { settings.append(("data-raw", body)) }
    return "silent\ngloboff\n" + settings.map { "\($0) = \"\(Self.quoting($1))\"\n" }.joined()
  }

  private static func quoting(_ text: String) -> String {
    var result = ""
    for scalar in text.unicodeScalars {
      switch scalar {
      case "\\", "\"": result += "\\\(scalar)"
      case "\n": result += "\\n"
      case "\r": result += "\\r"
      case "\0": result += "\u{FFFD}"
      default: result.unicodeScalars.append(scalar)
      }
    }
    return result
  }

  private func outcome(of result: ProgramResult) -> Result<Reply, Fault> {
    let figures = String(decoding: result.errors, as: UTF8.self).split(separator: " ")
      .map { Int($0) }
    if result.ending == .exited(0), let status = figures.first ?? nil {
      return .success(Reply(status: status, body: result.output))
    }
    var sentNothing = figures.count == 2 && figures[1] == 0
    if case .notStarted = result.ending { sentNothing = true }
    return .failure(Fault(reason: reason(for: result), mayHaveArrived: !sentNothing))
  }

  /// curl's own messages can quote the URL.
  private func reason(for result: ProgramResult) -> String {
    switch result.ending {
    case .notStarted(let error) where error.isMissingFile:
      "curl is not installed; install it with: sudo apt install curl"
    case .exited(3): "the URL is not valid"
    case .exited(5): "the proxy's name has no address"
    case .exited(6): "the host's name has no address"
    case .exited(7): "the connection could not be made"
    case .exited(28), .timedOut: "there was no answer within \(timeout.durationText)"
    case .exited(35): "TLS could not be set up"
    case .exited(51), .exited(60): "the server's certificate is not trusted"
    case .exited(1), .exited(8): "the answer is not HTTP"
    case .exited(18), .exited(52), .exited(55), .exited(56): "the connection broke off"
    case .overflowed: "the answer is larger than \(replyLimit) bytes"
    default: "curl \(result.failure ?? "gave no status")"
    }
  }
}
