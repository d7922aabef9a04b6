import Foundation
import Mail
import Testing

@Suite struct MailTests {
  private func lines(subject: String = "Door", body: String = "") throws -> [String] {
    let recipient = try #require(MailAddress("me@example.org"))
    return MailMessage(to: recipient, subject: subject, body: body).text
      .components(separatedBy: "\n")
  }

  @Test(arguments: [
    ("root", "root"), (" a.b+c@example.org ", "a.b+c@example.org"),
    ("Me, at home <me@example.org>", "me@example.org"),
  ])
  func readsAnAddress(written: String, address: String) {
    #expect(MailAddress(written)?.text == address)
  }

  @Test(arguments: [
    "", "a@example.org\nBcc: b@example.org", "A\r\nBcc: b <a@example.org>", "-oQ", "|program",
    "/tmp/file", "a@example.org,b@example.org", "a b", "@example.org", "a@", "<-f>",
  ])
  func refusesWhatIsMoreThanAnAddress(written: String) {
    #expect(MailAddress(written) == nil)
  }

  @Test func aSubjectCannotAddAHeader() throws {
    let lines = try lines(subject: "left\r\nBcc: b@example.org")
    #expect(lines[1] == #"Subject: left\r\nBcc: b@example.org"#)
    #expect(!lines.contains { $0.hasPrefix("Bcc") })
  }

  @Test func encodesWhatIsNotPlain() throws {
    let lines = try lines(subject: "5 °C", body: "a=°\n.\nend \n")
    #expect(lines[1] == "Subject: =?utf-8?Q?5_=C2=B0C?=")
    #expect(lines.suffix(5) == ["", "a=3D=C2=B0", "=2E", "end=20", ""])
  }

  @Test func noLineIsTooLong() throws {
    let long = String(repeating: "🚗 x", count: 400)
    #expect(try lines(subject: long, body: long).allSatisfy { $0.utf8.count <= 76 })
  }
}
