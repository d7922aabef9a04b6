import CommandKit
import GarageConfig
import GarageCore
import GarageDevices
import GarageKeys
import JSON
import Platform
import SystemKit
import TextKit

/// Some keys of the config as flags: `state_topic` is `--state-topic`, and the `uid` of a `contact`
/// is `--contact-uid`. A relay's keys need no prefix.
struct KeyFlags {
  private struct Flag {
    let path: [String]
    let key: ConfigKey

    var fullName: String { String(path.joined(separator: "-").map { $0 == "_" ? "-" : $0 }) }
    var name: String { fullName.after(prefix: "relay-") ?? fullName }
  }

  private let flags: [Flag]
  private let withoutFlag: [String]

  /// Of two keys with one name, the first counts.
  init(_ keys: [ConfigKey], withoutFlag: [String] = []) {
    self.withoutFlag = withoutFlag
    var seen: Set<String> = []
    flags = keys.flatMap { key -> [Flag] in
      // Most doors have one warning, so its keys are flags although there may be several.
      guard case .object(let inner) = key.shape, !key.isList || key.name == "close_warning" else {
        return [Flag(path: [key.name], key: key)]
      }
      return [Flag(path: [key.name], key: key)]
        + inner.map { Flag(path: [key.name, $0.name], key: $0) }
    }.filter { seen.insert($0.name).inserted }
  }

  var options: [Option] { flags.filter { !withoutFlag.contains($0.name) }.map(Self.option) }

  /// `--unset KEY`.
  var unset: Option {
    Option(
      "unset", value: "KEY", help: "Remove a key, so that its default counts", isRepeatable: true,
      completion: .words(flags.map { $0.path.joined(separator: ".") }))
  }

  /// What the command line sets and unsets.
  func changes(in context: CommandContext) throws(Failure) -> [KeyChange] {
    var changes: [KeyChange] = []
    for name in context.invocation.values(of: unset) {
      changes.append(KeyChange(try path(ofKey: name), nil))
    }
    for flag in flags {
      var texts = context.invocation.values(of: Self.option(for: flag))
      guard !texts.isEmpty else { continue }
      switch flag.key.shape {
      case .secret where texts == ["-"]:
        texts = [try Secret.read(flag.key.name.capitalizedFirst)]
      case .file: texts = texts.map(Self.anchored)
      default: break
      }
      if flag.path == ["open_sensor"], texts[0].trimmed().first != "{" {
        changes.append(KeyChange(["top_sensor"], .string(texts[0])))
        continue
      }
      var value = flag.key.value(typed: texts)
      if case .arguments = flag.key.shape, let words = value.arguments, let program = words.first,
        program.contains("/"), Self.anchored(program) != program
      {
        value = .array(([Self.anchored(program)] + words.dropFirst()).map(JSONValue.string))
      }
      changes.append(KeyChange(flag.path.map(JSONStep.key), value))
    }
    return changes
  }

  /// The path of a key, written as in the file or as its flag.
  func path(ofKey name: String) throws(Failure) -> [JSONStep] {
    let wanted = String(name.drop { $0 == "-" }.map { $0 == "_" || $0 == "." ? "-" : $0 })
    guard let flag = flags.first(where: { $0.name == wanted || $0.fullName == wanted }) else {
      let hint = name.nearest(in: flags.map { $0.path.joined(separator: ".") })
      throw Failure(
        .usage,
        "it has no key \(name.quoted); \(hint.map { "did you mean \($0)?" } ?? "see --help")")
    }
    return flag.path.map(JSONStep.key)
  }

  /// A typed path starts at the working folder, but a saved one beside the config.
  static func anchored(_ path: String) -> String {
    path.isEmpty || path.hasPrefix("~/")
      ? path : Path.absolute(path, from: ThisProcess.workingFolder, home: ThisProcess.home)
  }

  private static func option(for flag: Flag) -> Option {
    let key = flag.key
    let help = key.help + (key.fallback.map { " (default: \($0))" } ?? "")
    var option = Option(flag.name, value: "TEXT", help: help, isRepeatable: key.isList)
    switch key.shape {
    case .topic, .filter: option.valueName = "TOPIC"
    case .jsonPath: option.valueName = "PATH"
    case .duration, .durationOrFalse: option.valueName = "D"
    case .number, .integer: option.valueName = "N"
    case .object: option.valueName = "JSON"
    case .arguments: option.valueName = "COMMAND"
    case .words: (option.valueName, option.isRepeatable) = ("PAYLOAD=WORD", true)
    case .file: (option.valueName, option.completion) = ("FILE", .files)
    case .choice(let words): (option.valueName, option.completion) = ("WORD", .words(words))
    case .secret: option.help += "; - reads it from standard input"
    case .flag:
      (option.valueName, option.impliedValue) = ("BOOL", "true")
      option.completion = .words(["true", "false"])
    default: break
    }
    if key.name == "open_sensor" { option.valueName = "SENSOR|JSON" }
    if key.name == "preset" { option.completion = .words(Preset.all.map(\.name)) }
    return option
  }
}
