import Glibc

/// Says at once that something in some folders may have changed. The kernel may refuse it, and sees
/// nothing that another machine writes, so it only hurries a poll along.
public final class FolderWatch {
  private let descriptor: Descriptor

  /// It lasts as long as the loop.
  public init?(on loop: EventLoop, changed: @escaping () -> Void) {
    let number = inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK))
    guard number >= 0 else { return nil }
    descriptor = Descriptor(owning: number)
    loop.watch(number) { [descriptor] _ in
      _ = try? descriptor.readSome(limit: 4096)
      changed()
    }
  }

  /// Adding a folder again does nothing.
  public func add(_ folder: String) {
    inotify_add_watch(descriptor.number, folder, UInt32(IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE))
  }
}
