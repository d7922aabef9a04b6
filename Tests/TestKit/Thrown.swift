import Testing

/// The error that `body` must throw. `#expect(throws:)` returns it only from Swift 6.1 on.
package func thrown<Expected: Error>(
  _ type: Expected.Type, sourceLocation: SourceLocation = #_sourceLocation,
  by body: () throws -> some Any
) -> Expected? {
  var caught: Expected?
  #expect(throws: type, sourceLocation: sourceLocation) {
    do { _ = try body() } catch {
      caught = error as? Expected
      throw error
    }
  }
  return caught
}
