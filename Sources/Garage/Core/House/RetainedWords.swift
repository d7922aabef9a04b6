/// What the state topics of a door that has several retain. Retained messages have no age, so of two
/// that disagree neither can be believed.
struct RetainedWords {
  struct Word {
    let message: Message
    let source: Int
    let value: StateValue
  }

  /// Whether the broker is still sending what it retains.
  var areArriving = false
  private var last: Word?
  private(set) var disagree = false

  /// What they all say.
  var agreed: Word? { disagree ? nil : last }

  /// Returns the earlier word, if this one is the first to contradict another.
  mutating func add(_ word: Word) -> Word? {
    defer { last = word }
    guard !disagree, let last, last.source != word.source, last.value != word.value else {
      return nil
    }
    disagree = true
    return last
  }

  mutating func forget() { (last, disagree) = (nil, false) }
}
