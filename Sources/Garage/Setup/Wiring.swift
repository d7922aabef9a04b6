import GarageConfig
import GarageCore
import GarageDevices
import GarageRuntime
import JSON
import Platform
import TextKit

/// Learns which way round a door's reed switch is wired. A wrong guess would have `close` open it.
package struct Wiring {
  private let entry: JSONValue
  private let recipe: Preset.Recipe

  /// Nil if the entry leaves nothing open.
  package init?(of entry: JSONValue, in section: ConfigSection) {
    guard let recipe = section.recipe(of: entry), !recipe.inputs.isEmpty,
      entry["state_closed"] == nil, entry["state_open"] == nil
    else { return nil }
    (self.entry, self.recipe) = (entry, recipe)
  }

  /// The entry with its two state words, from the user's answer and the input as it is now.
  package func settled(in session: Session, timeout: Seconds?) throws(Failure) -> JSONValue {
    guard Prompt.isPossible else {
      throw unsettled(.usage, "only the wiring tells what its input means, and nobody can be asked")
    }
    let isClosed = try ask()
    let word = try readInput(in: session, timeout: timeout)
    guard let other = recipe.opposite(of: word) else {
      throw unsettled(.noState, "its input says \(word.quoted), not \(recipe.inputs.listed())")
    }
    var wired = entry
    wired["state_closed"] = .string(isClosed ? word : other)
    wired["state_open"] = .string(isClosed ? other : word)
    Console.errors.line("Its input says \(word), so that means \(isClosed ? "closed" : "open").")
    return wired
  }

  /// There is no default, and the end of the input is no answer.
  private func ask() throws(Failure) -> Bool {
    while let answer = Prompt.line("Look at the door. Is it fully closed now? (yes or no)") {
      if ["y", "yes"].contains(answer.lowercased()) { return true }
      if ["n", "no"].contains(answer.lowercased()) { return false }
    }
    throw unsettled(.usage, "there was no answer")
  }

  /// Reads the door's sources as a sensor, which shows the payload as it is. Nothing is saved.
  private func readInput(in session: Session, timeout: Seconds?) throws(Failure) -> String {
    var keys = (try? Preset.expand(entry, in: .doors)) ?? entry
    keys["preset"] = nil
    guard let probe = try? Config(["sensors": [keys]]).devices.first else {
      throw unsettled(.usage, "its input cannot be read")
    }
    let runtime = session.runtime([probe], for: .probe)
    let deadline = Clock.uptime + (timeout ?? Reader.defaultTimeout(for: [probe]))
    let snapshot = session.loop.wait {
      runtime.snapshot(.init(replyTime: .infinity), deadline: deadline, done: $0)
    }
    if let failure = snapshot.failures[probe.name] {
      throw unsettled(failure.code, failure.message)
    }
    let status = snapshot.statuses[0]
    // A retained word may be from before the door last moved.
    guard let word = status.state.value?.text, status.origin?.updated != nil else {
      throw unsettled(.noState, "the controller did not say what its input is now; check the id")
    }
    return word
  }

  private func unsettled(_ code: ExitCode, _ reason: String) -> Failure {
    Failure(
      code,
      "not saved: \(reason). Add the door from a terminal while it is online, or give"
        + " --state-closed and --state-open (\(recipe.inputs.listed(conjunction: "and")),"
        + " one way or the other)")
  }
}

extension ConfigSection {
  /// How the entry's preset serves this list, if it has one that does.
  package func recipe(of entry: JSONValue) -> Preset.Recipe? {
    guard let name = entry["preset"]?.scalarText, let list = kind?.list else { return nil }
    return Preset.named(name)?.recipes[list]
  }
}
