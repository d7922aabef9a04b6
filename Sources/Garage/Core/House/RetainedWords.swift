/// What the state topics of a door that has several retain. Retained messages have no age, so of two
/// that disagree neither can be believed.
struct RetainedWords {
  struct Word {
    let topic: Topic
    let value: StateValue
  }

  private var last: Word?
  private(set) var disagree = false

  /// Returns the earlier word, if this one is the first to contradict another.
  mutating func add(_ word: Word) -> Word? {
    defer { last = word }
    guard !disagree, let last, last.topic != word.topic, last.value != word.value else {
      return nil
    }
    disagree = true
    return last
  }
}
