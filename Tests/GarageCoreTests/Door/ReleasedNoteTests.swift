import Foundation
import GarageCore
import JSON
import Testing

@Suite struct ReleasedNoteTests {
  /// The note's ledger, as it is read 1 s after its last change.
  private func ledger(of release: String) throws -> (
    ledger: DoorLedger, note: JSONValue, coder: InstantCoder, now: Instant
  ) {
    let file = URL(filePath: #filePath + "/../../../Releases/\(release)/note.json").standardized
    let json = try JSONValue(parsing: Array(Data(contentsOf: file)))
    let time = try #require(json["changed"])
    let now = Instant(
      uptime: try #require(time["uptime"]?.double) + 1, wall: try #require(time["wall"]?.double) + 1
    )
    let coder = InstantCoder(boot: try #require(time["boot"]?.string), now: now)
    return (try #require(DoorLedger(note: json, of: Door(), coder: coder)), json, coder, now)
  }

  @Test func aNoteOfRelease1StillHoldsTheDoor() throws {
    let (ledger, _, _, now) = try ledger(of: "1.0")
    #expect(ledger.movement(at: now)?.verb == .close)
    #expect(ledger.belief.poses == [.leavingTop])
    #expect(ledger.movementEnd(at: now + 25) == nil)
  }

  @Test func aNoteOfRelease1Point1KeepsItsFailedCloseAndItsLeaseRecords() throws {
    let (ledger, note, coder, _) = try ledger(of: "1.1")
    let saved = ledger.json(coder: coder)
    for (list, key) in [("failed_closes", "id"), ("leases", "topic"), ("leases", "status")] {
      let expected = try #require(note[list]?.array).map { $0[key] }
      #expect(!expected.isEmpty && saved[list]?.array?.map { $0[key] } == expected)
    }
    #expect(ledger.last?.verdict == .failed(.ignored))
  }
}
