import TextKit

/// Tells one press, notice or watcher from those of every other process.
package enum RandomID {
  package static func next() -> String { UInt64.random(in: 0 ... .max).padded(to: 13, radix: 36) }
}
