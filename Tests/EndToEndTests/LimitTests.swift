import Testing

/// Input past a limit is refused with that limit in the message.
@Suite(.endToEnd) struct LimitTests {
  @Test(arguments: [
    ("account --username u --password-file huge", "status", "larger than 65535 bytes"),
    ("account --username u --password-stdin", "status", "65,535 bytes"),
    ("list", "agent import huge --yes", "larger than 1 MiB"),
    ("list", "status --timeout 3651d", "up to 3650d"),
  ])
  func theRefusalNamesTheLimit(setUp: String, command: String, words: String) throws {
    let home = try Home()
    try home.configure(["sensors": [["name": "porch"]]])
    try write(String(repeating: "x", count: 2 << 20), to: home.path + "/huge")
    try home.type(
      setUp, input: setUp.hasSuffix("stdin") ? String(repeating: "x", count: 65536) : "")
    #expect(try home.type(command, exits: 2).errors.contains(words))
  }
}
