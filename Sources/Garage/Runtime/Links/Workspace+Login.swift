import GarageCore
import TextKit

extension Workspace {
  /// Logs in at the broker and leaves again. Returns why that failed, if it did.
  package func tryLogin(deadline: Seconds) -> Failure? {
    let link: any Link
    do { link = try makeLink(.broker) } catch { return error }
    defer { link.close() }
    return loop.wait { done in
      link.open(topics: [], deadline: deadline) { event in
        if case .up = event { done(nil) }
        if case .down(let failure) = event { done(failure) }
      }
    }
  }
}
