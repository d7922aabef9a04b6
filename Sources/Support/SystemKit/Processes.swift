import TextKit

/// This process, and the programs that it runs.
public protocol Processes {
  var id: Int32 { get }
  var home: String { get }
  var hostName: String { get }
  /// An environment variable's value. An empty one counts as unset.
  func variable(_ name: String) -> String?
  /// Whether a process is suspended, as by Ctrl-Z.
  func isStopped(_ id: Int32) -> Bool
  /// A number that changes whenever a process has woken and gone back to sleep.
  func wakeCount(of id: Int32) -> Int?
  /// Where a program is installed, looking also in the folders that cron's `PATH` lacks.
  func locate(_ program: String) -> String?
  /// `done` runs once, and never before this returns. Cancelling kills the program.
  @discardableResult
  func run(_ launch: Launch, done: @escaping (ProgramResult) -> Void) -> Cancellable
}

/// A program to run, with no shell.
public struct Launch {
  public let arguments: [String]
  /// Secrets belong here, since other users can read the arguments.
  public let input: String
  public let timeout: Seconds?
  /// Added to our own environment.
  public var variables: [String: String] = [:]
  /// Output past this kills the program. With nil, all past the first 4 KiB is dropped.
  public var outputLimit: Int?

  public init(_ arguments: [String], input: String = "", timeout: Seconds?) {
    self.arguments = arguments
    self.input = input
    self.timeout = timeout
  }
}

public struct ProgramResult: Sendable {
  public enum Ending: Equatable, Sendable {
    case exited(Int32)
    case killed(signal: Int32)
    case timedOut
    /// It wrote more than its `outputLimit`.
    case overflowed
    case notStarted(SystemError)
  }

  public let ending: Ending
  public let output: [UInt8]
  public let errors: [UInt8]

  public init(_ ending: Ending, output: [UInt8] = [], errors: [UInt8] = []) {
    self.ending = ending
    self.output = output
    self.errors = errors
  }

  /// What went wrong, in words that follow the program's name; nil after a success.
  public var failure: String? {
    switch ending {
    case .exited(0): nil
    case .exited(let code): "exited with code \(code)"
    case .killed(let signal): "was ended by signal \(signal)"
    case .timedOut: "did not finish in time"
    case .overflowed: "wrote too much"
    case .notStarted(let error): "cannot be started: \(error)"
    }
  }

  /// The last line of its errors after a colon, or nothing.
  public var lastWords: String {
    let lines = String(decoding: errors, as: UTF8.self).split(whereSeparator: \.isNewline)
    return lines.last.map { ": " + $0.trimmed().clipped(to: 200).escaped } ?? ""
  }
}
