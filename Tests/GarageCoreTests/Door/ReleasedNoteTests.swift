import Foundation
import GarageCore
import JSON
import Testing

@Suite struct ReleasedNoteTests {
  private func released(_ path: String) throws -> JSONValue {
    let file = URL(filePath: #filePath + "/../../../Releases/" + path).standardized
    return try JSONValue(parsing: Array(Data(contentsOf: file)))
  }

  /// The note's ledger, as it is read 1 s after its last change.
  private func ledger(of release: String) throws -> (
    ledger: DoorLedger, note: JSONValue, coder: InstantCoder, now: Instant
  ) {
    let json = try released("\(release)/note.json")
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

  @Test func aLedgerAndADoubtOfRelease2AreReadWhole() throws {
    let json = try released("2.0/ledger.json")
    let time = try #require(json["doors"]?[0]?["ledger"]?["since"])
    let now = Instant(uptime: time["uptime"]?.double ?? 0, wall: time["wall"]?.double ?? 0)
    let coder = InstantCoder(boot: time["boot"]?.string ?? "", now: now)
    let saved = RelayLedgers(json: json, coder: coder)?.json(coder: coder)
    for key in ["poses", "last", "closed", "leases"] {
      #expect(saved?["doors"]?[0]?["ledger"]?[key] == json["doors"]?[0]?["ledger"]?[key], "\(key)")
    }
    let doubt = try released("2.0/doubt.json")
    #expect(StoredDoubt(json: doubt)?.json == doubt)
  }
}
