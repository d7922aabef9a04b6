import GarageCore
import Testing

@Suite struct FilterIndexTests {
  @Test(arguments: [
    ("a", ["#", "+", "a/#"]), ("a/b", ["#", "+/b", "a/#", "a/+", "a/b"]),
    ("a/", ["#", "a/#", "a/+"]), ("a/b/c", ["#", "a/#", "a/+/c"]), ("/b", ["#", "+/b"]),
    ("$SYS/b", ["$SYS/#"]),
  ])
  func aTopicFindsEachFilterThatMatchesItOnce(topic: String, filters: [String]) {
    var index = FilterIndex<String>()
    for filter in ["#", "+", "a/#", "a/+", "a/b", "+/b", "a/+/c", "$SYS/#"] {
      index.add(filter, for: filter)
    }
    #expect(index.values(matching: topic).sorted() == filters)
  }
}
