import GarageCore
import SystemKit
import TextKit

extension UserCheck {
  /// What to tell the user while we wait.
  package var prompt: String {
    command?.first.map { "waiting for \(Path.name(of: $0).escaped) to let you in" }
      ?? "touch the fingerprint reader"
  }

  /// `done` gets nil to let the user in, or else the cause and the way out. It runs once, and
  /// never before this returns. Cancelling is a refusal.
  func verify(using processes: any Processes, done: @escaping (_ refusal: String?) -> Void)
    -> Cancellable
  {
    // Left to itself, fprintd-verify takes only the finger that was enrolled first.
    let arguments =
      command ?? [processes.locate("fprintd-verify") ?? "fprintd-verify", "-f", "any"]
    var launch = Launch(arguments, timeout: timeout)
    if command == nil { launch.variables = ["LC_ALL": "C"] }
    return processes.run(launch) { result in
      guard case .notStarted(let error) = result.ending else {
        return done(command == nil ? fingerprintRefusal(result) : commandRefusal(result))
      }
      done(
        command == nil && error.isMissingFile
          ? "the user check needs fprintd-verify; install it with: sudo apt install fprintd"
          : "the user check cannot run \((arguments.first ?? "").escaped): \(error)")
    }
  }

  private func commandRefusal(_ result: ProgramResult) -> String? {
    if result.ending == .timedOut {
      return "the user check timed out after \(timeout.durationText)"
    }
    return result.failure.map { "the user check was refused: its command \($0)\(result.lastWords)" }
  }

  /// Older releases exit 0 on a mismatch, so the words count as well as the code.
  private func fingerprintRefusal(_ result: ProgramResult) -> String? {
    let lines = String(decoding: result.output + [10] + result.errors, as: UTF8.self)
      .split(whereSeparator: \.isNewline)
    if result.ending == .exited(0), lines.contains("Verify result: verify-match (done)") {
      return nil
    }
    if result.ending == .timedOut {
      return "the user check timed out: no finger was read within \(timeout.durationText)"
    }
    let known = Self.refusals.first { refusal in
      lines.contains { line in refusal.signs.contains { line.contains($0) } }
    }
    return known?.reason
      ?? "the fingerprint could not be checked; fprintd-verify "
      + (lines.last.map { "said \(String($0).clipped(to: 200).escaped)" }
        ?? result.failure ?? "reported no match")
  }

  private static let refusals: [(signs: [String], reason: String)] = [
    (["verify-no-match"], "the fingerprint did not match; try again"),
    (
      ["No devices", "NoSuchDevice", "verify-disconnected"],
      "there is no fingerprint reader; connect one, or change login in the config"
    ),
    (
      ["No fingers enrolled", "NoEnrolledPrints"],
      "no finger is enrolled; enrol one with fprintd-enroll"
    ),
    (["AlreadyInUse"], "another program is using the fingerprint reader; try again"),
    (
      ["PermissionDenied"],
      "this session may not use the fingerprint reader, as is usual over SSH and in cron;"
        + " see scope under login in the config"
    ),
    (
      ["ServiceUnknown", "Failed to connect to", "Failed to get Fprintd manager"],
      "the fingerprint service is not running, so there is no reader; check fprintd"
    ),
  ]
}
