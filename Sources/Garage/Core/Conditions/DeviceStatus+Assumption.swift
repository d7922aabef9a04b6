/// How a `closed` that nothing has measured is told, so that nobody takes it for a yes.
extension DeviceStatus {
  /// What is assumed, and the way out.
  package static let assumption: String =
    "no sensor measures that, so it may stand half way; set assume_closed to accept it"

  /// The state as `status NAME` prints it. JSON has `state.text` and `assumed` instead.
  package var word: String { isOnlyAssumedClosed ? StateWord.assumedClosed : state.text }

  /// Why nobody can tell whether it is closed; nil unless that is only assumed.
  package var caveat: String? {
    isOnlyAssumedClosed ? "\(name) is only assumed closed: \(Self.assumption)" : nil
  }

  /// Whether `closed` would only be assumed, whatever its state is now.
  package var cannotMeasureClosed: Bool { with(.known(.door(.closed))).isOnlyAssumedClosed }

  /// The saved state of a device that has no current one, in the same form as `word`.
  package var savedWord: String? {
    last?.value == DoorState.closed.rawValue && cannotMeasureClosed
      ? StateWord.assumedClosed : last?.value
  }

  package func with(_ state: DeviceState) -> DeviceStatus {
    var status = self
    status.state = state
    return status
  }
}
