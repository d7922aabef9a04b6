import CommandKit
import Foundation
import TestKit
import Testing

@Suite struct ParserTests {
  private func run(_ line: String) throws -> Invocation? {
    if case .run(let invocation) = try Sample.parse(line) { invocation } else { nil }
  }

  @Test func flagsMayStandAnywhere() throws {
    let invocation = try #require(try run("--config=a=b set --tag x lamp --tag=y -5"))
    #expect(invocation.path == ["set"])
    #expect(invocation.operands == ["lamp", "-5"])
    #expect(invocation.value(of: Sample.config) == "a=b")
    #expect(invocation.values(of: Sample.tag) == ["x", "y"])
  }

  @Test func findsSubcommandsAndShortFlags() throws {
    #expect(try run("log clear")?.path == ["log", "clear"])
    #expect(try run("log -f")?.has(Sample.follow) == true)
  }

  @Test func twoDashesEndTheFlags() throws {
    #expect(try run("set -- --help")?.operands == ["--help"])
  }

  @Test(arguments: [("--hidden lamp", "true"), ("--hidden false lamp", "false")])
  func aBareFlagImpliesItsValue(words: String, value: String) throws {
    let invocation = try #require(try run("set \(words)"))
    #expect(invocation.value(of: Sample.hidden) == value)
    #expect(invocation.operands == ["lamp"])
  }

  @Test(arguments: [
    ("ste", "did you mean set?"), ("log claer", "did you mean clear?"),
    ("log --folow", "did you mean --follow?"), ("--follow log", "after the command's name"),
    ("set", "set needs NAME"), ("set a b c", "\"c\" is one word too many"),
    ("set a --tag", "--tag needs a value"), ("set a --tag --hidden", "--tag needs a value"),
    ("log --follow=1", "takes no value"), ("log --config a --config b", "given twice"),
    ("ste --help", "did you mean set?"),
  ])
  func aMistakeGetsItsFix(line: String, words: String) {
    let error = thrown(UsageError.self) { try Sample.parse(line) }
    #expect(error?.message.contains(words) == true)
    #expect(error?.exitCode == 2)
  }

  @Test func theValueOfAnUnknownFlagIsNeverQuoted() {
    let error = thrown(UsageError.self) { try Sample.parse("log --pasword=hunter2") }
    #expect(error?.message.contains("hunter2") == false)
  }

  @Test(arguments: [
    ("", ["set", "log", "help"]), ("help l", ["log"]), ("log c", ["clear"]),
    ("set l", ["Lamp"]), ("set --h", ["--hidden", "--help"]), ("log --config ", [":files"]),
    ("set --hidden=f", ["--hidden=false"]), ("set lamp ", []),
  ])
  func completesTheLastWord(line: String, offers: [String]) throws {
    guard case .completion(let query) = try Sample.parse("__complete " + line) else {
      Issue.record("not a completion")
      return
    }
    #expect(query.answer { _ in ["Lamp", "fan", "l\u{1B}[2J"] } == offers)
  }
}
