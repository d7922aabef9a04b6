/// Makes up templates for `payload`, from every part of the language.
struct TemplateGenerator: Dice {
  static let payload = """
    {"i":7,"neg":-13,"zero":0,"f":21.55,"half":2.5,"tiny":1e-7,"yes":true,"no":false,
     "word":"Open","digits":" 42.50","csv":"a;b; c d;","accent":"Tür é","hex":"0x1F",
     "list":[3,1.5,2],"deep":{"k":{"n":5}},"time":"2026-03-02T18:02:11.25+01:00",
     "nothing":null,"nan":"nan"}
    """

  /// The paths whose reading fails.
  static let failures = ["value_json.nothing", "value_json.absent", "value_json.nan"]

  private static let leaves: [Character: [String]] = [
    "N": [
      "0", "1", "2", "10", "255", "0.5", "1.25", "1e3", "-3", "0x10", "value_json.i",
      "value_json.neg", "value_json['zero']", "value_json.f", "value_json.half", "value_json.tiny",
      "value_json.list[-1]", "value_json.list.1", "value_json.deep.k['n']", "value_json.yes",
    ],
    "T": [
      "'open'", "\"a b\"", "''", "'12'", #"'it\'s'"#, "value_json.word", "value_json.digits",
      "value_json.csv", "value_json.accent",
    ],
    "B": ["true", "False", "value_json.yes", "value_json.no", "value_json.zero"],
  ]

  /// `$N` is a number, `$T` text, `$B` a truth and `$A` any of these.
  private static let forms: [Character: [String]] = [
    "N": [
      "$N + $N", "$N - $N", "$N * $N", "$N / $N", "$N // $N", "$N % $N", "($N) ** 2", "2 ** -1",
      "-($N)", "($N)", "($N) | abs", "$N | int", "$N | float", "$N | round", "$N | round(1)",
      "$N | round(2, 'floor')", "$N | round(1, 'ceil')", "$N | round(1, 'half')", "$N | round(-1)",
      "($T) | float(0)", "($T) | int(default=-1)", "float($N)", "int($T, 4)", "$N | multiply(0.1)",
      "$N | add(2)", "($T) | length", "min($N, $N)", "[$N, $N] | max", "($N if $B else $N)",
      "iif($B, $N, $N)", "value_json.get('i', 0)", "value_json.get('other', $N)", "[$N, $N][-2]",
      "value_json.hex | int(base=16)", "($N) | int | bitwise_and(6)", "$N | is_defined",
      "as_timestamp(value_json.time)", "$N | default(3)", "($N or 9)", "($N and $N)",
    ],
    "T": [
      "($A) ~ ($A)", "($T) + ($T)", "($A) | string", "($A) | lower", "($T) | upper", "($T) | trim",
      "($T) | title", "($T) | capitalize", "($A) | replace('2', 'two')", "($T).replace(' ', '', 1)",
      "($T).split(';')[0]", "($T).split(';', 1)[-1]", "($T).split() | join('-')", "($T)[1:]",
      "($T)[:-2]", "($T).strip('a;')", "($T).lower()", "($T) | truncate(4, True, '', 0)",
      "($T) | truncate(8, leeway=0)", "'{:.1f}'.format($N)", "'{} {}'.format($A, $A)",
      "'{:+08.2f}'.format($N)", "'{0:*^7}{{'.format($T)", "'{:02x}'.format(($N) | int)",
      "'%.2f%%' % ($N)", "'%03d:%-6s|' % ($N, $A)", "'%5s' | format($A)", "($T if $B else $T)",
      "({0: 'idle', 1: 'up', 7: 'down'}[$N] | default('other'))", "{'a': {'b': $T}}.a.b",
      "{'Open': 'o'}.get($T, 'x')", "($B) | iif('on', 'off')", "($T) | default('empty', true)",
      "[$A, ($A,)] | string", "value_json.deep | string",
    ],
    "B": [
      "$N < $N", "$N >= $N", "$N <= $N < $N", "$A == $A", "$A != $A", "$T > $T", "not $B",
      "$B and $B", "$B or $B", "($B)", "($A) in [$A, 'open', 7]", "($T) not in ('12', 'Open')",
      "'a' in ($T)", "($T) in value_json", "'word' in value_json", "($A) is defined",
      "($A) is not none", "($A) is number", "($A) is string", "($A) is equalto 7",
      "($N) is gt($N)", "is_number($A)", "($T).startswith('a')", "($T).endswith('n')",
      "($N) | bool", "($T) | bool(false)", "value_json.deep is mapping", "($A) is true",
    ],
  ]

  private static let wholes = [
    "{{ $A }}", "{{$N}}", "{{ $T }}", "{% if $B %} a {% elif $B %}{{ $N }}{% else %} c {% endif %}",
    "{% set x = $N %}{# a note #}\n{{ x if x > 1 }}", "< {{- $A -}} >",
    "{% if $B -%} {% set x = $T %} {%- endif %}{{ x | default('unset') }}",
  ]

  var seed: UInt64

  mutating func template() -> String { expand(pick(Self.wholes), depth: 1 + below(3)) }

  private mutating func expand(_ form: String, depth: Int) -> String {
    let pieces = form.split(separator: "$", omittingEmptySubsequences: false)
    var text = String(pieces[0])
    for piece in pieces.dropFirst() {
      let kind: Character = piece.first == "A" ? pick(Array("NTB")) : piece.first ?? "N"
      let isLeaf = depth == 0 || below(4) == 0
      let choices = isLeaf ? below(25) == 0 ? Self.failures : Self.leaves[kind] : Self.forms[kind]
      text += expand(pick(choices ?? []), depth: depth - 1) + piece.dropFirst()
    }
    return text
  }
}
