/// What somebody asks of an agent, in words that only its app can check.
package struct AgentCommand: Equatable, Sendable {
  /// An action, or with a `value` a control.
  package var name: String?
  package var value: String?
  /// Whether the user has agreed to lose the device's settings.
  package var mayWipe: Bool = false

  package init(_ name: String?, value: String? = nil) {
    self.name = name
    self.value = value
  }

  /// The command as the command line gives it, for the log.
  package func label(for device: String) -> String {
    [value == nil ? "trigger" : "set", device, name, value].compactMap { $0 }.joined(separator: " ")
  }
}
