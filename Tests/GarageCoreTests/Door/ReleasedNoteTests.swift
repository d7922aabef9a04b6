import Foundation
import GarageCore
import JSON
import Testing

@Suite struct ReleasedNoteTests {
  @Test func aNoteOfRelease1StillHoldsTheDoor() throws {
    let file = URL(filePath: #filePath + "/../../../Releases/1.0/note.json").standardized
    let json = try JSONValue(parsing: Array(Data(contentsOf: file)))
    let time = try #require(json["changed"])
    let now = Instant(
      uptime: try #require(time["uptime"]?.double) + 1, wall: try #require(time["wall"]?.double))
    let coder = InstantCoder(boot: try #require(time["boot"]?.string), now: now)
    let note = try #require(DoorNote(json: json, coder: coder))
    #expect(note.movement(at: now)?.verb == .close)
    #expect(note.movement(at: now + 25) == nil)
  }
}
