import TextKit

extension AgentApp {
  /// What to send for an action or a control, and what to expect of it.
  package struct Instruction: Equatable, Sendable {
    /// The action's or control's name, as the app spells it.
    package let name: String
    package let command: Command
    package var wipesSettings: Bool = false
    /// The control's value in a status that confirms the command, if a status can.
    package var confirmation: String?
  }

  /// With a `value`, `name` is a control's, and otherwise an action's. It may be left out where
  /// there is only one control.
  package func instruction(_ name: String?, value: String?) throws(AppsError) -> Instruction {
    guard let value else {
      let action = actions[try index(of: name ?? "", in: actions.map(\.name), called: "action")]
      return Instruction(
        name: action.name, command: action.command, wipesSettings: action.wipesSettings)
    }
    let wanted = name ?? (controls.count == 1 ? controls[0].name : "")
    let control = controls[try index(of: wanted, in: controls.map(\.name), called: "control")]
    guard let (command, shown) = control.command(setting: value.trimmed()) else {
      throw AppsError(
        description: "cannot set \(control.name) to \(value.quoted); use \(control.advice)")
    }
    return Instruction(
      name: control.name, command: command, confirmation: control.isReported ? shown : nil)
  }

  private func index(of wanted: String, in names: [String], called kind: String) throws(AppsError)
    -> Int
  {
    if let index = names.firstIndex(where: { $0.lowercased() == wanted.lowercased() }) {
      return index
    }
    if names.isEmpty { throw AppsError(description: "\(name) has no \(kind)s") }
    let fault = wanted.isEmpty ? "say which \(kind)" : "there is no \(kind) \(wanted.quoted)"
    throw AppsError(description: "\(fault); use \(names.listed())")
  }
}
