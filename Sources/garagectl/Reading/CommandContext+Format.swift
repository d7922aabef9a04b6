import CommandKit
import GarageCore
import GarageViews

extension Option {
  static let format = Option(
    "format", value: "TEXT",
    help: "Print a line like this for each device. Its fields are "
      + LineFormat.Field.allCases.map { "{\($0.rawValue)}" }.joined(separator: " "))
}

extension CommandContext {
  func lineFormat() throws(Failure) -> LineFormat? {
    guard let text = invocation.value(of: .format) else { return nil }
    guard !has(.json) else { throw Failure(.usage, "use one of --format and --json") }
    return try LineFormat(text)
  }
}
