/// What a device's availability topics last said.
struct Availability {
  enum Word: String {
    case online, offline, cleared
    /// It is neither of the device's words.
    case unclear
  }

  enum Standing {
    case unheard, online, offline
    /// It was last heard offline, was not understood, or has overruled what the broker retains.
    case inDoubt
  }

  private let mode: Device.AvailabilityMode
  private(set) var words: [Knowledge<Word>]
  /// Which of them spoke last.
  var latest = 0
  /// How many of `words` say each thing, so that a message need not look at them all.
  private var counts = (online: 0, offline: 0, inDoubt: 0)

  init(of device: Device) {
    mode = device.availabilityMode
    words = device.availability.map { _ in .nothing }
  }

  var standing: Standing {
    if words.isEmpty { return .unheard }
    let isOnline = mode == .latest ? words[latest].value == .online : counts.online > 0
    let isOffline = mode == .latest ? words[latest].value == .offline : counts.offline > 0
    if mode == .all, isOffline { return .offline }
    if mode == .any, isOnline { return .online }
    if counts.inDoubt > 0 { return .inDoubt }
    return isOnline ? .online : isOffline ? .offline : .unheard
  }

  var mayBeOffline: Bool { standing == .inDoubt && words.contains(where: \.wasOffline) }

  mutating func hear(_ word: Word, from index: Int, _ arrival: Arrival) {
    let isNew = arrival != .unchanged || words[index] == .nothing
    if change(index, { $0.hear(word, arrival) }), isNew { latest = index }
    if arrival == .live, mode == .latest { endDoubt(as: word) }
  }

  /// A device that speaks is there.
  mutating func endDoubt(as word: Word = .online) {
    guard counts.inDoubt > 0 else { return }
    for index in words.indices where words[index].fears(.offline) {
      change(index) { _ = $0.hear(word, .live) }
    }
  }

  /// What it retains has changed since it died, so it has been back. A retained `offline` may yet
  /// come, unless the broker has said `online`.
  mutating func endDoubtOfReturn() {
    for index in words.indices where words[index].wasOffline {
      change(index) { $0 = $0 == .lapsed(.offline) ? .nothing : .known(.online, .retained) }
    }
  }

  mutating func adopt(_ theirs: Knowledge<Word>, at index: Int, isNewer: Bool) -> Bool {
    change(index) { $0.adopt(theirs, isNewer: isNewer) }
  }

  mutating func lapse(_ index: Int) { change(index) { $0.lapse() } }

  private mutating func change<Outcome>(_ index: Int, _ edit: (inout Knowledge<Word>) -> Outcome)
    -> Outcome
  {
    count(words[index], by: -1)
    defer { count(words[index], by: 1) }
    return edit(&words[index])
  }

  private mutating func count(_ word: Knowledge<Word>, by step: Int) {
    if word.value == .online { counts.online += step }
    if word.value == .offline { counts.offline += step }
    if word.fears(.offline) || word.value == .unclear { counts.inDoubt += step }
  }
}

extension Knowledge<Availability.Word> {
  fileprivate var wasOffline: Bool { self == .lapsed(.offline) || self == .doubted(.offline) }
}
