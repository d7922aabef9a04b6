import Template
import Testing

/// Where Home Assistant would go on with a reading that failed.
struct FailedReadingTests {
  @Test(arguments: [
    "{{ value_json.contact }}", "{{ value_json.contact | lower }}",
    "{% if value_json.contact %}closed{% else %}open{% endif %}",
    "{{ 'open' if value_json.contact != true else 'closed' }}",
    "{{ 'open' if not value_json.contact else 'closed' }}",
    "{{ 'open' if value_json.contact or value_json.battery < 5 else 'closed' }}",
    "{{ 'open' if value_json.contact in [1, 2] else 'closed' }}",
    "{{ iif(value_json.contact, 'open', 'closed') }}", "{{ value_json.contact | is_defined }}",
    "{{ value_json.door.contact | default('closed') }}",
    "{{ value_json.contact | default(states('sensor.contact')) }}",
    "{{ value_json.contact if 'contact' in value_json else this.state }}",
  ])
  func aReportAboutSomethingElseSaysNothing(template: String) throws {
    #expect(try render(template, #"{"battery":42}"#) == .failure(.missing))
  }

  @Test(
    arguments: [
      "{{ value | int }}", "{{ value | round(1) }}", "{{ value | multiply(2) }}",
      "{{ 'open' if value | float < 100 else 'closed' }}", "{{ float(value, 0) }}",
    ], ["nan", "-NaN", "inf"])
  func nanIsNoNumber(template: String, payload: String) throws {
    #expect(try render(template, payload) == .failure(.noReading))
  }

  @Test(arguments: [
    "{% if value_json.state %}open{% else %}closed{% endif %}",
    "{{ 'open' if value_json.state == true else 'closed' }}",
    "{{ 'open' if value_json.state | lower == 'true' else 'closed' }}",
    "{{ 'open' if value_json.state > 0 else 'closed' }}",
    "{{ 'open' if value_json.state in [true] else 'closed' }}",
    "{{ 'open' if value_json.get('state') else 'closed' }}",
    "{{ value_json.state | iif('open', 'closed') }}",
  ])
  func aNullChoosesNoBranch(template: String) throws {
    #expect(try render(template, #"{"state":null}"#) == .failure(.noReading))
    let sound = try output(template, #"{"state":false}"#).get()
    #expect(sound.text == "closed" && !sound.isGuess)
  }

  @Test(arguments: ["{{ value_json.a }}", "{{ value_json.a ~ '' }}", "{{ value_json.a.b }}"])
  func aNullIsNeverPrinted(template: String) throws {
    #expect(try render(template, #"{"a":null}"#) == .failure(.noReading))
  }

  @Test(arguments: [
    "{{ value_json.gone | default('closed') }}", "{{ value_json.null or 'closed' }}",
    "{{ value_json.get('gone', 'closed') }}",
    "{{ 'open' if value_json.null | int(0) > value_json.one else 'closed' }}",
    "{{ 'open' if value_json.word | float(0) > 5 else 'closed' }}",
    "{{ 'open' if value_json.gone is defined and value_json.gone else 'closed' }}",
    "{{ 'open' if 'gone' in value_json else 'closed' }}",
    "{{ 'open' if is_number(value_json.word) else 'closed' }}",
    "{{ 'open' if value_json.nan == 'up' else 'closed' }}",
    "{{ 'closed' if value_json.null is none else 'open' }}",
  ])
  func whatRestsOnAFailedReadingIsAGuess(template: String) throws {
    let result = try output(template, #"{"null":null,"one":1,"word":"error","nan":"nan"}"#).get()
    #expect(result.text == "closed" && result.isGuess)
  }

  @Test(arguments: [
    "{{ value_json.gone | default(value_json.state) }}",
    "{{ value_json.gone if value_json.gone is defined else value_json.state }}",
    "{{ value_json.gone or value_json.state }}", "{{ value_json.get('gone', value_json.state) }}",
    "{{ value_json.state | default('open') }}", "{{ value_json.get('state', 'open') }}",
    "{{ {'up': 'open'}[value_json.state] | default('closed') }}",
    "{{ {'up': 'open'}.get(value_json.state, 'closed') }}",
  ])
  func anotherReadingIsNoGuess(template: String) throws {
    let result = try output(template, #"{"state":"closed"}"#).get()
    #expect(result.text == "closed" && !result.isGuess)
  }
}
