import CLinux
import Glibc
import SystemKit

/// The running program and its surroundings.
public enum ThisProcess {
  public static var id: Int32 { getpid() }

  /// Without the program's name. Swift finds them next to the environment, and so finds none once a
  /// preloaded library has moved that.
  public static var arguments: [String] {
    guard CommandLine.arguments.isEmpty else { return Array(CommandLine.arguments.dropFirst()) }
    let bytes = (try? File.read("/proc/self/cmdline", limit: 16 << 20)) ?? []
    return bytes.split(separator: 0, omittingEmptySubsequences: false).dropFirst().dropLast()
      .map { String(decoding: $0, as: UTF8.self) }
  }

  public static var executable: String { Path.followingLinks("/proc/self/exe") }

  /// A variable's value. An empty one counts as unset.
  public static func variable(_ name: String) -> String? {
    getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
  }

  public static func unset(variable name: String) { unsetenv(name) }

  public static var environment: [String: String] {
    var result: [String: String] = [:]
    var entry = environ
    while let text = entry.pointee.map({ String(cString: $0) }) {
      if let equals = text.firstIndex(of: "=") {
        result[String(text[..<equals])] = String(text[equals...].dropFirst())
      }
      entry += 1
    }
    return result
  }

  public static var home: String {
    variable("HOME") ?? getpwuid(getuid()).map { String(cString: $0.pointee.pw_dir) } ?? "/"
  }

  public static var workingFolder: String {
    var buffer = [CChar](repeating: 0, count: Int(PATH_MAX))
    return getcwd(&buffer, buffer.count) == nil ? "." : String(nulTerminated: buffer)
  }

  /// Ends at once. Exit handlers are skipped, as an abandoned look-up may still be using OpenSSL.
  public static func exit(_ code: Int32) -> Never { _exit(code) }

  /// Lets go of the code and symbol tables that only the start needed. They are read-only, so what
  /// is still in use comes back from its file.
  public static func releaseStartUpPages() {
    dl_iterate_phdr(
      { object, _, _ in
        guard let object = object?.pointee else { return 0 }
        for segment in UnsafeBufferPointer(start: object.segments, count: Int(object.count))
        where segment.p_type == PT_LOAD && Int32(segment.p_flags) & PF_W == 0 {
          let start = Int(truncatingIfNeeded: object.base &+ segment.p_vaddr)
          let page = UnsafeMutableRawPointer(bitPattern: start & -Int(getpagesize()))
          madvise(page, Int(segment.p_memsz), MADV_DONTNEED)
        }
        return 0
      }, nil)
  }
}
