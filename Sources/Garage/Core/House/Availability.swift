/// What a device's availability topics last said.
struct Availability {
  enum Word: String {
    case online, offline, cleared
  }

  enum Standing {
    case unheard, online, offline
    /// It was last heard offline, or the broker retains a word that it has since overruled.
    case inDoubt
  }

  private let mode: Device.AvailabilityMode
  private(set) var words: [Knowledge<Word>]
  /// Which of them spoke last.
  var latest = 0

  init(of device: Device) {
    mode = device.availabilityMode
    words = device.availability.map { _ in .nothing }
  }

  var standing: Standing {
    if words.isEmpty { return .unheard }
    func says(_ word: Word) -> Bool {
      mode == .latest ? words[latest].value == word : words.contains { $0.value == word }
    }
    if mode == .all, says(.offline) { return .offline }
    if mode == .any, says(.online) { return .online }
    if words.contains(where: { $0.fears(.offline) }) { return .inDoubt }
    return says(.online) ? .online : says(.offline) ? .offline : .unheard
  }

  mutating func hear(_ word: Word, from index: Int, _ arrival: Arrival) {
    let isNew = arrival != .unchanged || words[index] == .nothing
    if words[index].hear(word, arrival), isNew { latest = index }
    if arrival == .live, mode == .latest { endDoubt(as: word) }
  }

  /// A device that speaks is there.
  mutating func endDoubt(as word: Word = .online) {
    for index in words.indices where words[index].fears(.offline) {
      words[index].hear(word, .live)
    }
  }

  mutating func adopt(_ theirs: Knowledge<Word>, at index: Int) { words[index].adopt(theirs) }

  mutating func lapse(_ index: Int) { words[index].lapse() }
}
