import JSON

/// A stretch of a template.
enum Part: Equatable, Sendable {
  case text(String)
  /// `{{ … }}`
  case output(Expression)
  /// `{% if … %}`; an `elif` is another condition inside `otherwise`.
  case condition(Expression, then: [Part], otherwise: [Part])
}

indirect enum Expression: Equatable, Sendable {
  case literal(JSONValue)
  /// `value`
  case payload
  /// `value_json`, and the steps after it.
  case path([JSONStep])
  case filtered(Expression, Filter)
  case comparison(Expression, Expression, wantsEqual: Bool)
  /// `a if b else c`
  case choice(Expression, then: Expression, otherwise: Expression)
}

enum Filter: Equatable, Sendable {
  case fallback(JSONValue, replacesFalse: Bool)
  case int(fallback: JSONValue?)
  case float(fallback: JSONValue?)
  case round(digits: Int)
  case lower, upper, trim, string
  /// Only the form that cuts inside a word and has no leeway.
  case truncate(length: Int, end: String)
}
