import Foundation
import JSON
import Testing

/// The files in base 64 were saved by release 1.0, which ran `add sensor tür€` on `{} // é`.
@Suite(.endToEnd) struct EncodingTests {
  private static let text = "{\n  \"sensors\": [\n    { \"name\": \"tür€\" }\n  ]\n} // é"
  private static let savedByRelease1 = [
    // UTF-16LE with a mark
    """
    //57AAoAIAAgACIAcwBlAG4AcwBvAHIAcwAiADoAIABbAAoAIAAgACAAIAB7ACAAIgBuAGEAbQBlACIAOgAgACIA
    dAD8AHIArCAiACAAfQAKACAAIABdAAoAfQAgAC8ALwAgAOkA
    """,
    // UTF-16LE
    """
    ewAKACAAIAAiAHMAZQBuAHMAbwByAHMAIgA6ACAAWwAKACAAIAAgACAAewAgACIAbgBhAG0AZQAiADoAIAAiAHQA
    /AByAKwgIgAgAH0ACgAgACAAXQAKAH0AIAAvAC8AIADpAA==
    """,
    // UTF-16BE with a mark
    """
    /v8AewAKACAAIAAiAHMAZQBuAHMAbwByAHMAIgA6ACAAWwAKACAAIAAgACAAewAgACIAbgBhAG0AZQAiADoAIAAi
    AHQA/AByIKwAIgAgAH0ACgAgACAAXQAKAH0AIAAvAC8AIADp
    """,
    // UTF-16BE
    """
    AHsACgAgACAAIgBzAGUAbgBzAG8AcgBzACIAOgAgAFsACgAgACAAIAAgAHsAIAAiAG4AYQBtAGUAIgA6ACAAIgB0
    APwAciCsACIAIAB9AAoAIAAgAF0ACgB9ACAALwAvACAA6Q==
    """,
    // UTF-32LE with a mark
    """
    //4AAHsAAAAKAAAAIAAAACAAAAAiAAAAcwAAAGUAAABuAAAAcwAAAG8AAAByAAAAcwAAACIAAAA6AAAAIAAAAFsA
    AAAKAAAAIAAAACAAAAAgAAAAIAAAAHsAAAAgAAAAIgAAAG4AAABhAAAAbQAAAGUAAAAiAAAAOgAAACAAAAAiAAAA
    dAAAAPwAAAByAAAArCAAACIAAAAgAAAAfQAAAAoAAAAgAAAAIAAAAF0AAAAKAAAAfQAAACAAAAAvAAAALwAAACAA
    AADpAAAA
    """,
    // UTF-32BE
    """
    AAAAewAAAAoAAAAgAAAAIAAAACIAAABzAAAAZQAAAG4AAABzAAAAbwAAAHIAAABzAAAAIgAAADoAAAAgAAAAWwAA
    AAoAAAAgAAAAIAAAACAAAAAgAAAAewAAACAAAAAiAAAAbgAAAGEAAABtAAAAZQAAACIAAAA6AAAAIAAAACIAAAB0
    AAAA/AAAAHIAACCsAAAAIgAAACAAAAB9AAAACgAAACAAAAAgAAAAXQAAAAoAAAB9AAAAIAAAAC8AAAAvAAAAIAAA
    AOk=
    """,
    // Windows-1252
    "ewogICJzZW5zb3JzIjogWwogICAgeyAibmFtZSI6ICJ0/HKAIiB9CiAgXQp9IC8vIOk=",
  ]

  private let home: Home

  init() throws { home = try Home() }

  private var config: Data {
    get throws { try Data(contentsOf: URL(filePath: home.configFile)) }
  }

  private func save(_ bytes: Data) throws {
    try write("", to: home.configFile)
    try bytes.write(to: URL(filePath: home.configFile))
  }

  private func expectMigration(of base64: String, to text: String) throws {
    let file = try #require(Data(base64Encoded: base64, options: .ignoreUnknownCharacters))
    try save(file)
    let list = try home.run("list", "--json")
    #expect(try list.json["sensors"]?[0]?["name"] == "tür€")
    #expect(list.errors == "")
    #expect(try config == file)
    try home.run("edit", "tür€", "--name", "größe")
    let renamed = #""größe", "state_topic": "tür€""#
    #expect(try config == Data(text.replacing(#""tür€""#, with: renamed).utf8))
  }

  @Test(arguments: savedByRelease1.indices)
  func aConfigFromRelease1OpensAndTheNextEditSavesUTF8(index: Int) throws {
    try expectMigration(of: Self.savedByRelease1[index], to: Self.text)
  }

  @Test func theBytesThatWindows1252LeavesUndefinedBecomeC1Controls() throws {
    try expectMigration(
      of: "ewogICJzZW5zb3JzIjogWwogICAgeyAibmFtZSI6ICJ0/HKAIiB9CiAgXQp9IC8vIOkggY2PkJ0=",
      to: Self.text + " \u{81}\u{8D}\u{8F}\u{90}\u{9D}")
  }

  /// Saves a UTF-8 config whose first line is a comment in Latin-1.
  private func saveWithStrayByte(mark: String) throws {
    try home.configure(["doors": [["name": "left", "state_topic": "tür"]]])
    try save(Data((mark + "// caf").utf8) + [0xE9, 0x0A] + config)
  }

  @Test(arguments: ["", "\u{FEFF}"])
  func aStrayByteChangesNoTopicAndSurvivesAnEdit(mark: String) throws {
    try home.retain("tür", "open")
    try saveWithStrayByte(mark: mark)
    #expect(try home.run("status", "left").output == "open\n")
    let before = try config
    try home.run("add", "sensor", "loft")
    #expect(try config.starts(with: before.prefix { $0 != UInt8(ascii: "{") }))
    #expect(try home.run("status", "left").output == "open\n")
  }

  @Test(arguments: ["", "\u{FEFF}"])
  func aStrayByteGetsAWarningWithItsLine(mark: String) throws {
    try home.retain("tür", "open")
    try saveWithStrayByte(mark: mark)
    let errors = try home.run("status", "left").errors
    #expect(errors.contains("\(home.configFile), line 1: has a byte that is not UTF-8"))
  }
}
