import TextKit

package enum Title {
  /// A device's name and its part's, with neither said twice and no control characters.
  package static func joining(_ parts: [String?]) -> String {
    let cleaned = parts.map { part in
      String(String.UnicodeScalarView((part ?? "").unicodeScalars.map { $0.isControl ? " " : $0 }))
        .clipped(to: 80).trimmed()
    }
    return cleaned.filter { !$0.isEmpty }.reduce("") { title, part in
      part.lowercased().hasPrefix(title.lowercased()) ? part : "\(title) \(part)"
    }
  }
}
