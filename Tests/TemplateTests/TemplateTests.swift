import JSON
import Template
import Testing

private func render(_ template: String, _ payload: String) throws -> Template.Outcome {
  try Template(template).render(payload) { try? JSONValue(parsing: Array(payload.utf8)) }
}

private func refusal(of template: String) -> String? {
  #expect(throws: TemplateError.self) { try Template(template) }?.description
}

/// The templates here are those that Zigbee2MQTT, Z-Wave JS UI, ESPHome, Tasmota and the Shelly
/// discovery scripts announce.
struct TemplateTests {
  @Test(arguments: [
    ("{{ value_json.state }}", #"{"state":"online"}"#, "online"),
    ("{{ value_json.position }}", #"{"position":40}"#, "40"),
    ("{{ value_json.value }}", #"{"time":1,"value":255}"#, "255"),
    (#"{{ value_json["contact"] }}"#, #"{"contact":true}"#, "True"),
    (#"{{ value_json["garage_door_contact"] }}"#, #"{"garage_door_contact":false}"#, "False"),
    ("{{ value_json.contact }}", #"{"contact":null}"#, "None"),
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
    #expect(try render(template, payload) == .text(expected))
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
      #"{"text":"\#(String(repeating: "é", count: 300))"}"#, String(repeating: "é", count: 254)
    ),
    ("{{ value_json.text | default('none',True) }}", #"{"text":null}"#, "none"),
    ("{{value|lower}}", "OPEN", "open"),
    ("<{{ value | trim | upper }}>", " up ", "<UP>"),
  ])
  func appliesFilters(template: String, payload: String, expected: String) throws {
    #expect(try render(template, payload) == .text(expected))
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
    #expect(try render(template, payload) == .text(expected))
  }

  @Test(arguments: [
    "{{ value_json.contact }}", "{{ value_json.contact | lower }}",
    "{% if value_json.contact %}closed{% else %}open{% endif %}",
    "{{ 'open' if value_json.contact != true else 'closed' }}",
    "{{ value_json.door.contact | default('closed') }}", "{{ value_json.contact | default('') }}",
    "{% if value_json.battery != 42 %}low{% endif %}",
  ])
  func aReportAboutSomethingElseSaysNothing(template: String) throws {
    #expect(try render(template, #"{"battery":42}"#) == .nothing)
  }

  @Test(arguments: ["{{ value_json.state }}", "{{ value | int }}", "{{ value | round(1) }}"])
  func aPayloadOfTheWrongKindDoesNotFit(template: String) throws {
    #expect(try render(template, "nan") == .unfit)
  }

  @Test(arguments: [
    (
      #"{% if "motor_state" in value_json and value_json["motor_state"] %} a {% endif %}"#,
      #""in" is not supported here"#
    ),
    (#"{% if value_json["position"] > 0 %} closing {% endif %}"#, #"">" is not supported here"#),
    (
      "{%if is_number(value) and -100<value|int<900%}{{value}}{%endif%}",
      #""is_number" is not supported here"#
    ),
    (#"{{ value_json.get("current_pos") }}"#, #""get" is not supported here"#),
    ("{{value|float*100}}", #""*" is not supported here"#),
    ("{{ (value_json.value / 99 * 100) | round(0) }}", #""/" is not supported here"#),
    (
      "{{(as_timestamp(now())-value_json.uptime)|timestamp_local}}",
      #""as_timestamp" is not supported here"#
    ),
    ("{{ now().strftime('%Y-%m-%d %H:%M:%S') }}", #""now" is not supported here"#),
    ("{{ value_template.json }}", #""value_template" is not supported here"#),
    ("{{ value | timestamp_local }}", #"the filter "timestamp_local" is not supported"#),
    (
      "{{ value | round(1, 'floor') }}",
      #"the filter "round" is not supported with these arguments"#
    ),
    ("{% for door in value_json %}{% endfor %}", #""for" is not supported here"#),
    ("{% if value %}open", "{% endif %} is missing"), ("{{ value", "}} is missing"),
    ("{{ }}", "a tag ends too early"), ("{{ 'open }}", "a quote is not closed"),
  ])
  func refusesTheRest(template: String, reason: String) {
    #expect(refusal(of: template) == reason)
  }

  @Test func boundsLengthDepthAndWork() throws {
    func times(_ count: Int, _ text: String) -> String { String(repeating: text, count: count) }
    #expect(refusal(of: times(2049, "x")) == "it is longer than 2048 bytes")
    for deep in [
      "{{ \(times(900, "(")) }}", times(100, "{%if value%}"), "{{ value\(times(200, "|lower")) }}",
      "{{ \(times(100, "1 if 0 else "))1 }}",
    ] {
      #expect(refusal(of: deep) == "it is nested more than 16 deep")
    }
    #expect(try render(times(200, "{{value}}"), times(200_000, "x")) == .unfit)
  }

  @Test func anyCutOfATemplateIsRefusedOrRenders() throws {
    let whole = #"{%- if value_json["a"].b|int(-1) != 2 %}{{ 'x' if value else none }}{% endif %}"#
    let accepted = (0...whole.count).flatMap { [whole.prefix($0), whole.suffix($0)] }
      .compactMap { try? Template(String($0)) }
    #expect(accepted.contains { $0.text == whole })
    #expect(accepted.allSatisfy { $0.render("1") { ["a": ["b": 1]] } != .unfit })
  }

  @Test(arguments: [
    "{% if value_json.state %}open{% else %}closed{% endif %}",
    "{{ 'open' if value_json.state == true else 'closed' }}",
    "{{ 'open' if value_json.state | lower == 'true' else 'closed' }}",
  ])
  func aNullChoosesNoBranch(template: String) throws {
    #expect(try render(template, #"{"state":null}"#) == .unfit)
    #expect(try render(template, #"{"state":false}"#) == .text("closed"))
  }
}
