import CommandKit
import GarageConfig
import GarageCore
import GarageSetup
import JSON
import Platform
import TextKit

enum Add: Verb {
  static let command = Command(
    "add", summary: "Add a door, a sensor or another entry",
    discussion: """
      Every key of the config is a flag: state_topic is --state-topic. For the flags of one kind, \
      see `garagectl add KIND --help`. No command is sent to the device.
      """,
    examples: ["door", "sensor"].flatMap { examples[$0] ?? [] },
    subcommands: ConfigSection.all.filter(\.isList).map(subcommand), needsSubcommand: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    guard
      let section = ConfigSection.all.first(where: { $0.singular == context.invocation.path[1] })
    else { return .usage }
    return try run(for: section, context)
  }

  static func run(for section: ConfigSection, _ context: CommandContext) throws(Failure) -> ExitCode
  {
    let entry = try entry(for: section, from: context)
    switch section.name {
    case "alerts": try Alert.add(entry, context)
    case "notifiers": try Notifiers.add(entry, context)
    case "rules": try RuleEntries.add(entry, context)
    default: try add(entry, to: section, context)
    }
    return .done
  }

  private static func add(_ entry: JSONValue, to section: ConfigSection, _ context: CommandContext)
    throws(Failure)
  {
    var entry = entry
    if context.has(DoorLesson.learn) {
      entry = try DoorLesson(for: entry, context).entry()
    } else if context.has(DoorLesson.filter) {
      throw Failure(.usage, "--filter goes with --learn")
    }
    let config = try save(entry, in: section, for: context)
    if config.broker == nil, config.devices.contains(where: { $0.links.contains(.broker) }) {
      Console.errors.line("There is no broker yet; set one with `garagectl broker mqtt://HOST`.")
    }
  }

  /// Saves one entry, and says so.
  @discardableResult
  static func save(_ entry: JSONValue, in section: ConfigSection, for context: CommandContext)
    throws(Failure) -> Config
  {
    var entry = entry
    if let wiring = Wiring(of: entry, in: section) {
      let config = try context.file.preview { try $0.append(entry, to: ["doors"]) }.config
      entry = try wiring.settled(
        in: context.session(context.workspace(for: config)), timeout: try context.givenTimeout())
    }
    var added: ListItem?
    let config = try context.edit { document in
      try document.add([entry], to: section.name)
      added = ListItem.all(in: document.root).last { $0.section.name == section.name }
    }
    if let added { context.say("added \(added.label)") }
    if let added, AssumedClosed.isOpenQuestion(for: entry) {
      Console.errors.line(AssumedClosed.note(about: added.name.escaped))
    }
    if let advice = section.recipe(of: entry)?.setUp { Console.errors.line(advice) }
    return config
  }

  /// The entry that the operand and the flags describe.
  private static func entry(for section: ConfigSection, from context: CommandContext)
    throws(Failure)
    -> JSONValue
  {
    let name = KeyChange([.key(section.keys[0].name)], .string(context.operands[0].trimmed()))
    let changes = try [name] + flags(for: section).changes(in: context)
    do {
      var document = try JSONDocument(bytes: Array("{}".utf8))
      try document.apply(changes, at: [])
      return document.root
    } catch {
      throw Failure(.usage, "not saved: \(error.message)")
    }
  }

  /// The first key is the operand.
  private static func flags(for section: ConfigSection) -> KeyFlags {
    KeyFlags(Array(section.keys.dropFirst()))
  }

  /// The spelling that we teach. A kind with a verb of its own is added through that.
  static func spelling(for section: ConfigSection) -> String {
    let kind = section.singular
    return ["alert", "notifier"].contains(kind) ? "garagectl \(kind) add" : "garagectl add \(kind)"
  }

  private static func subcommand(for section: ConfigSection) -> Command {
    let (kind, taught) = (section.singular, spelling(for: section))
    return command(
      kind, for: section,
      summary: taught.hasSuffix(kind) ? section.help : "The same as `\(taught)`",
      examples: examples[kind] ?? [Example("garagectl add \(kind) --help", "See its flags")])
  }

  static func command(
    _ name: String, for section: ConfigSection, summary: String, examples: [Example] = []
  ) -> Command {
    let key = section.keys[0]
    return Command(
      name, summary: summary,
      operands: [
        Operand(
          key.name.uppercased(), help: key.help,
          completion: key.name == "name" ? .nothing : .devices)
      ],
      options: (section.kind == .door ? [DoorLesson.learn, DoorLesson.filter] : [])
        + flags(for: section).options,
      examples: examples)
  }

  private static let examples: [String: [Example]] = [
    "door": [
      Example("garagectl add door left --preset ratgdo --id home/Garage", "A known controller"),
      Example("garagectl add door gate --sensor reed --button relay", "From two devices"),
      Example("garagectl add door side --learn", "Any other, by moving it"),
      Example(
        "garagectl add door right --state-topic garage/state --command-topic garage/set",
        "Or by its topics"),
    ],
    "sensor": [
      Example(
        "garagectl add sensor heat --state-topic tele/SENSOR --json-path DS18B20.Temperature",
        "One value of a JSON report")
    ],
    "switch": [Example("garagectl add switch lamp --state-topic home/lamp", "Uses home/lamp/set")],
    "slider": [Example("garagectl add slider fan --state-topic home/fan --max 5", "From 0 to 5")],
    "button": [Example("garagectl add button bell --command-topic home/bell", "Sends PRESS")],
    "agent": [Example("garagectl add agent clock --agent-id -", "Asks for the ID")],
    "scene": [
      Example("garagectl add scene night --steps 'close left' --steps 'set lamp off'", "Two steps")
    ],
    "screen": [Example("garagectl add screen drive --tiles left --tiles lamp", "Two tiles")],
    "rule": [
      Example(
        "garagectl add rule night --when 'left open for 15m' --between 22:00-06:00 --do 'close left'",
        "Close a forgotten door"),
      Example("garagectl add rule bed --at 22:00 --do 'close left'", "At a time of day"),
    ],
  ]
}
