import JSON
import Template
import TestKit
import Testing

func output(_ template: String, _ payload: String) throws -> Result<Template.Output, RenderError> {
  try Template(template).render(payload) { try? JSONValue(parsing: Array(payload.utf8)) }
}

func render(_ template: String, _ payload: String) throws -> Result<String, RenderError> {
  try output(template, payload).map(\.text)
}

private func refusal(of template: String) -> String? {
  thrown(TemplateError.self) { try Template(template) }?.description
}

/// The templates here are those that Zigbee2MQTT, Z-Wave JS UI, ESPHome, Tasmota and the Shelly
/// discovery scripts announce.
struct TemplateTests {
  @Test(arguments: [3, 300])
  func anObjectOfAnySizeGivesTheLastMemberWithTheSameBytes(size: Int) throws {
    let filler = (0..<size).map { JSONMember("k\($0)", JSONValue($0)) }
    let members = [JSONMember("a", 1), JSONMember("\u{E9}", 2)] + filler + [JSONMember("a", 3)]
    var conversions = 0
    let input = TemplateInput("") {
      conversions += 1
      return .object(members)
    }
    let texts = try ["'a'", "'k2'", "'\u{E9}'", "'e\u{301}'", "2"].map {
      try Template("{{ value_json[\($0)] | default('none') }}").render(input).get().text
    }
    #expect(texts == ["3", "2", "2", "none", "none"])
    #expect(conversions == 1)
  }

  @Test(arguments: [
    ("{{ value_json.state }}", #"{"state":"online"}"#, "online"),
    ("{{ value_json.position }}", #"{"position":40}"#, "40"),
    ("{{ value_json.value }}", #"{"time":1,"value":255}"#, "255"),
    (#"{{ value_json["contact"] }}"#, #"{"contact":true}"#, "True"),
    (#"{{ value_json["garage_door_contact"] }}"#, #"{"garage_door_contact":false}"#, "False"),
    (
      "{{ value_json.coordinator.meta.revision }}", #"{"coordinator":{"meta":{"revision":7}}}"#, "7"
    ),
    ("{{value_json.POWER2}}", #"{"POWER2":"ON"}"#, "ON"),
    ("{{value_json.STATE}}", #"{"STATE":"OFF"}"#, "OFF"),
    ("{{value_json['COUNTER']['C1']}}", #"{"COUNTER":{"C1":12}}"#, "12"),
    ("{{value_json.temperature.tC}}", #"{"temperature":{"tC":21.50}}"#, "21.5"),
    (
      #"{{value_json["switch:0"].temperature.tC}}"#, #"{"switch:0":{"temperature":{"tC":4.0}}}"#,
      "4.0"
    ),
    ("{{ value_json.doors[1].0.state }}", #"{"doors":[0,[{"state":"up"}]]}"#, "up"),
  ])
  func followsPaths(template: String, payload: String, expected: String) throws {
    #expect(try render(template, payload) == .success(expected))
  }

  @Test(arguments: [
    ("{{ value_json.value | default('') }}", #"{"value":0}"#, "0"),
    ("{{ value_json.value.value | default('') }}", #"{"value":{"value":3}}"#, "3"),
    ("{{ value_json.value | round(0) }}", #"{"value":21.6}"#, "22"),
    ("{{ value | round }}", "2.5", "2"),
    ("{{ value | round(1) }}", "0.35", "0.3"),
    ("{{ value | round(1) }}", "0.45", "0.5"),
    ("{{ value | round(1) }}", "0.25", "0.2"),
    ("{{ value | round(2) }}", "7", "7.0"),
    ("{{ value_json.value | int }}", #"{"value":"-3.9"}"#, "-3"),
    ("{{ value | int(-1) }}", "n/a", "-1"),
    ("{{ value | float }}", " 3 ", "3.0"),
    ("{{ value_json.permit_join | lower }}", #"{"permit_join":false}"#, "false"),
    (#"{{ value_json["speed"] | default('None') }}"#, "{}", "None"),
    (
      #"{{ value_json["text"] | default('',True) | string | truncate(254, True, '', 0) }}"#,
      #"{"text":""# + String(repeating: "é", count: 300) + #""}"#,
      String(repeating: "é", count: 254)
    ),
    ("{{ value_json.text | default('none',True) }}", #"{"text":null}"#, "none"),
    ("{{value|lower}}", "OPEN", "open"),
    ("<{{ value | trim | upper }}>", " up ", "<UP>"),
  ])
  func appliesFilters(template: String, payload: String, expected: String) throws {
    #expect(try render(template, payload) == .success(expected))
  }

  @Test(arguments: [
    (#"{{ "offline" }}"#, "anything", "offline"),
    ("{{'online' if value_json.value else 'offline'}}", #"{"value":true}"#, "online"),
    ("{{'true' if value_json.value else 'false'}}", #"{"value":false}"#, "false"),
    (#"{{ "OFF" if value_json.value == 0 else "ON" }}"#, #"{"value":0.0}"#, "OFF"),
    (#"{{ "OFF" if value_json.value == 0 else "ON" }}"#, #"{"value":"0"}"#, "ON"),
    (#"{% if value_json["trigger"] %}true{% else %}false{% endif %}"#, #"{"trigger":1}"#, "true"),
    ("{%if value_json.state%}ON{%else%}OFF{%endif%}", #"{"state":false}"#, "OFF"),
    (
      "{%if value_json.mqtt.connected%}online{%else%}offline{%endif%}",
      #"{"mqtt":{"connected":true}}"#, "online"
    ),
    (#"{%if value=="overpower"%}ON{%else%}OFF{%endif%}"#, "overpower", "ON"),
    (
      #"{%if value_json.state!="calibrating"%}{{value_json.state}}{%endif%}"#,
      #"{"state":"open"}"#, "open"
    ),
    (
      "{%if value_json.wifi_sta.rssi!=0%}{{value_json.wifi_sta.rssi}}{%endif%}",
      #"{"wifi_sta":{"rssi":-61}}"#, "-61"
    ),
    ("{% if (value|int) == 1 %} a {% elif value == '2' %} b {% else %} c {% endif %}", "2", "b"),
    ("a {%- if value -%} b {{- '}}' }}{% endif %}", "x", "ab}}"),
  ])
  func choosesBranches(template: String, payload: String, expected: String) throws {
    #expect(try render(template, payload) == .success(expected))
  }

  @Test(arguments: [
    ("{{ value | float * 100 }}", "0.5", "50.0"),
    ("{{ (value | float /1000) | round(3) }}", "48213", "48.213"),
    ("{{ (value_json.value / 99 * 100) | round(0) }}", #"{"value":50}"#, "51"),
    ("{{ float(value_json.ok) * 99 + 1 | is_defined }}", #"{"ok":1}"#, "100.0"),
    (
      "{{ -7 // 2 }} {{ -7 % 2 }} {{ 7.5 % -2 }} {{ 2 ** 10 }} {{ 1 + 2 * 3 }}", "",
      "-4 1 -0.5 1024 7"
    ),
    ("{%if is_number(value) and -100<value|int<900%}{{value}}{%endif%}", "21.5", "21.5"),
    ("{%if is_number(value) and -100<value|int<900%}{{value}}{%endif%}", "999", ""),
    ("{{ 'open' if value | float < 100 else 'closed' }}", "100", "closed"),
    (#"{% if "m" in value_json and value_json["m"] %} a {% else %} b {% endif %}"#, "{}", "b"),
    ("{{ value is defined and value in ['a', 'aa'] and not value is none }}", "aa", "True"),
    ("{{ value is equalto 'a' or value not in 'abc' }}", "b", "False"),
    (
      "{% set v = value_json.U|float(0) %}\n{% if v > 0 %}\n {{ v }}\n{% endif %}", #"{"U":2.4}"#,
      "2.4"
    ),
    (#"{{ {0: "idle",22: "up"}[value_json.v] | default(value_json.v) }}"#, #"{"v":22}"#, "up"),
    (#"{{ {0: "idle",22: "up"}[value_json.v] | default(value_json.v) }}"#, #"{"v":5}"#, "5"),
    ("{{ {'a': {'b': 1}}.a.b }}{# a note #}", "", "1"),
    ("{{ value.split(';')[-1] }} {{ value[:3] }}", "101.5;77.2", "77.2 101"),
    (#"{{ value_json.get("pos") }}"#, #"{"pos":4}"#, "4"),
    ("{{ '{:05.1f}'.format(value | float) }} {{ '%d%%' % 5 }}", "-2.25", "-02.2 5%"),
    ("{{ iif(value == '1', 'on', 'off') }}", "1", "on"),
    ("{{ value | multiply(0.1) | abs | round(1) | replace('.', ',') }}", "-215", "21,5"),
    ("{{ as_timestamp(value) | int }}", "2026-03-02T18:02:11+01:00", "1772470931"),
    ("{{ value_json.id }}", #"{"id":123456789012345678901}"#, "123456789012345678901"),
  ])
  func computes(template: String, payload: String, expected: String) throws {
    #expect(try render(template, payload) == .success(expected))
  }

  @Test(arguments: [
    ("{{(as_timestamp(now())-value_json.uptime)}}", #""now" is not supported here"#),
    ("{{ now().strftime('%Y-%m-%d %H:%M:%S') }}", #""now" is not supported here"#),
    ("{{ value_template.json }}", #""value_template" is not supported here"#),
    ("{{ value | timestamp_local }}", #"the filter "timestamp_local" is not supported"#),
    ("{{ value.encode() }}", #"the method "encode" is not supported"#),
    ("{{ value | lower(1) }}", #"the filter "lower" has too many arguments"#),
    ("{{ value | multiply }}", #"the filter "multiply" lacks an argument"#),
    ("{{ value | int(radix=2) }}", #"the filter "int" has no argument "radix""#),
    ("{% for door in value_json %}{% endfor %}", #""for" is not supported here"#),
    ("{% if value %}open", "{% endif %} is missing"), ("{{ value", "}} is missing"),
    ("{{ }}", "a tag ends too early"), ("{{ 'open }}", "a quote is not closed"),
  ])
  func refusesTheRest(template: String, reason: String) {
    #expect(refusal(of: template) == reason)
  }

  private func times(_ count: Int, _ text: String) -> String {
    String(repeating: text, count: count)
  }

  @Test func boundsLengthAndDepth() throws {
    #expect(refusal(of: times(2049, "x")) == "it is longer than 2048 bytes")
    let openings = ["(", "[", "not ", "- ", "int(", "value[", "value.get(", "1 if 0 else "]
    for deep in openings.map({ "{{ \(times(100, $0))1 }}" }) + [
      "{{ \(times(99, "{1:"))1\(times(99, "}")) }}", times(100, "{%if value%}"),
      "{{ value\(times(200, "|lower")) }}",
    ] {
      #expect(refusal(of: deep) == "it is nested more than 16 deep", "\(deep.prefix(20))")
    }
    #expect(try render("{{ 1\(times(1000, "+1")) }}", "") == .success("1001"))
    #expect(
      try render("{%if 0%}\(times(100, "{%elif 0%}")){%else%}a{%endif%}", "") == .success("a"))
  }

  @Test func boundsWork() throws {
    let long = times(100_000, "x")
    for greedy in [
      times(200, "{{value}}"), "{{ value | replace('x', value) }}", "{{ value | join(value) }}",
      "{{ value[:50000] ~ 'y' in value }}", "{{ '\(times(200, "{0}"))'.format(value) }}",
      "{%set a=1%}" + times(100, "{%set a=[a,a]%}"), "{%set a=1%}" + times(100, "{%set a=[[a]]%}"),
    ] {
      #expect(try render(greedy, long) == .failure(.tooMuchWork), "\(greedy.prefix(40))")
    }
    for huge in ["9 ** 9 ** 9", "1e308 * 10", "9223372036854775807 + 1", "1e300 | int"] {
      #expect(try render("{{ \(huge) }}", "") == .failure(.mismatch("a number is out of range")))
    }
  }

  @Test func anyCutOfATemplateIsRefusedOrRenders() throws {
    let whole = #"{%- if value_json["a"].b|int(-1) != 2 %}{{ 'x' if value else none }}{% endif %}"#
    let accepted = (0...whole.count).flatMap { [whole.prefix($0), whole.suffix($0)] }
      .compactMap { try? Template(String($0)) }
    #expect(accepted.contains { $0.text == whole })
    for template in accepted { _ = try template.render("1") { ["a": ["b": 1]] }.get() }
  }
}
