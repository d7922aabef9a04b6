import Testing

@Suite(.endToEnd, .outside) struct MakersClientTests {
  @Test func tinkerforgesOwnClientWorksAgainstTheSimulator() throws {
    let brickd = try Brickd(secret: "s3cret")
    let output = try Child.run([
      Outside.program("python", from: "tinkerforge"),
      "\(Home.project)/Tests/Outside/tinkerforge_client.py", String(brickd.port), "s3cret",
    ])
    #expect(
      output.lines == [
        "225 2102 223 2100 29 2111",
        "1 (True, False, False, False) 14 (False, True, True, True)",
        "(1, 0) (0, True, False) (1, 0) 0 1500",
        "0 (False, False, False, False) 15 (True, True, True, True)",
        "(1, 1) (0, True, True) (0, False) 1500",
      ])
    #expect(try brickd.pulses == ["XYZ 0 1500", "Gh4 0 1500"])
  }
}
