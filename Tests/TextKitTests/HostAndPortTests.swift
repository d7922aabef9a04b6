import Testing
import TextKit

@Suite struct HostAndPortTests {
  @Test(arguments: [
    ("Hub", "hub", nil), ("my_hub.local:080", "my_hub.local", 80), ("[::1]", "::1", nil),
    ("[FE80::1%eth0]:65535", "fe80::1%eth0", 65535),
  ])
  func readsAHostAndItsPort(text: String, host: String, port: Int?) throws {
    let address = try HostAndPort(text)
    #expect(address.host == host)
    #expect(address.port == port)
  }

  @Test(arguments: ["", ":80", "a b", "a b:x", "::1", "[]", "[::1", "tür", "a/b"])
  func refusesABadHost(text: String) {
    #expect(throws: HostAndPort.Fault.badHost) { try HostAndPort(text) }
  }

  @Test(arguments: ["a:", "a:0", "a:65536", "a:+1", "a:x", "[::1]80"])
  func refusesABadPort(text: String) {
    #expect(throws: HostAndPort.Fault.badPort) { try HostAndPort(text) }
  }

  @Test func takesABareIPv6AddressOnRequest() throws {
    #expect(try HostAndPort("::1", allowsBareIPv6: true) == HostAndPort("[::1]"))
    #expect(try HostAndPort("a:1", allowsBareIPv6: true).port == 1)
  }

  @Test(arguments: [
    ("http://me:pw@Tür.example:80/a", "tür.example"), ("https://[::1]:8443", "::1"),
    ("http://a:0", nil), ("http://::1", nil), ("http://:80", nil),
  ])
  func aWebAddressMayHaveAnyHostName(text: String, host: String?) {
    #expect(WebAddress(text)?.host == host)
  }
}
