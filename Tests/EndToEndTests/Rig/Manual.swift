import Foundation

/// A page of the manual, or one of its sections.
struct Manual {
  let text: String

  init(_ page: String, section: String? = nil) throws {
    let whole = try read("\(Home.project)/\(page)")
    let parts = whole.components(separatedBy: "\n## ")
    guard let text = section.map({ title in parts.first { $0.hasPrefix(title + "\n") } }) ?? whole
    else {
      throw RigError("\(page) has no section \(section ?? "")")
    }
    self.text = text
  }

  /// What a link may name after its `#`.
  var anchors: [String] {
    text.lines.filter { $0.hasPrefix("#") }.map { heading in
      heading.drop { $0 == "#" }.dropFirst().lowercased().replacing(" ", with: "-")
        .filter { $0.isLetter || $0.isNumber || "-_".contains($0) }
    }
  }

  func blocks(in languages: String...) -> [String] {
    text.components(separatedBy: "```").compactMap { block in
      languages.first { block.hasPrefix($0 + "\n") }.map { String(block.dropFirst($0.count + 1)) }
    }
  }

  func block(in language: String) throws -> String {
    guard let block = blocks(in: language).first else { throw RigError("no block of \(language)") }
    return block
  }
}
