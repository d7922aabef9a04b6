import Foundation
import GarageCore
import JSON
import Testing

@Suite struct ReleasedNoteTests {
  /// The note, as it is read 1 s after its last change.
  private func note(of release: String) throws -> (
    note: DoorNote, json: JSONValue, coder: InstantCoder, now: Instant
  ) {
    let file = URL(filePath: #filePath + "/../../../Releases/\(release)/note.json").standardized
    let json = try JSONValue(parsing: Array(Data(contentsOf: file)))
    let time = try #require(json["changed"])
    let now = Instant(
      uptime: try #require(time["uptime"]?.double) + 1, wall: try #require(time["wall"]?.double) + 1
    )
    let coder = InstantCoder(boot: try #require(time["boot"]?.string), now: now)
    return (try #require(DoorNote(json: json, coder: coder)), json, coder, now)
  }

  @Test func aNoteOfRelease1StillHoldsTheDoor() throws {
    let (note, _, _, now) = try note(of: "1.0")
    #expect(note.movement(at: now)?.verb == .close)
    #expect(note.movement(at: now + 25) == nil)
  }

  @Test func aNoteOfRelease1Point1KeepsItsFailedCloseAndItsLeaseRecords() throws {
    let (note, stored, coder, _) = try note(of: "1.1")
    let saved = note.json(coder: coder)
    for (list, key) in [("failed_closes", "id"), ("leases", "topic"), ("leases", "status")] {
      let expected = try #require(stored[list]?.array).map { $0[key] }
      #expect(!expected.isEmpty && saved[list]?.array?.map { $0[key] } == expected)
    }
    #expect(saved["last"]?["mishap"] == "ignored")
  }
}
