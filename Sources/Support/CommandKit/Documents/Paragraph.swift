/// A run of prose to be wrapped, or of indented lines to be kept as they are.
struct Paragraph {
  var text: String
  var isVerbatim: Bool

  static func all(in text: String) -> [Paragraph] {
    var paragraphs: [Paragraph] = []
    var isOpen = false
    for line in text.split(separator: "\n", omittingEmptySubsequences: false) {
      let isVerbatim = line.hasPrefix(" ")
      if isOpen, !line.isEmpty, paragraphs.last?.isVerbatim == isVerbatim {
        paragraphs[paragraphs.count - 1].text += "\n" + line
      } else if !line.isEmpty {
        paragraphs.append(Paragraph(text: String(line), isVerbatim: isVerbatim))
      }
      isOpen = !line.isEmpty
    }
    return paragraphs
  }
}
