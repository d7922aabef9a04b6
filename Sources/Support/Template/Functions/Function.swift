/// Something that a template can call. Its operand is what stands before the `|`, `.` or `is`, or
/// a global function's first argument.
struct Function: Sendable {
  enum Form: Sendable { case filter, global, method, test }

  /// The operands that a function is given. Any other ends the rendering.
  enum Operands: Sendable {
    case present, defined, any

    func includes(_ value: Value) -> Bool {
      switch self {
      case .present: value.absence == nil
      case .defined: !value.isUndefined
      case .any: true
      }
    }
  }

  private static let all: [Function] = absences + numbers + texts + collections + tests

  let names: [String]
  let forms: [Form]
  /// The names of the arguments after the operand; nil if it takes any number.
  let parameters: [String]?
  let required: Int
  let accepts: Operands
  let body: @Sendable (Call) throws -> Value

  init(
    _ names: String..., as forms: Form..., parameters: [String]? = [], required: Int = 0,
    accepts: Operands = .present, body: @escaping @Sendable (Call) throws -> Value
  ) {
    self.names = names
    self.forms = forms
    self.parameters = parameters
    self.required = required
    self.accepts = accepts
    self.body = body
  }

  static func named(_ name: String, as form: Form) -> Function? {
    all.first { $0.names.contains(name) && $0.forms.contains(form) }
  }

  func checked(_ arguments: [Expression?], called label: String) throws(TemplateError)
    -> [Expression?]
  {
    guard arguments.prefix(required).compactMap({ $0 }).count == required else {
      throw TemplateError("\(label) lacks an argument")
    }
    guard arguments.count <= parameters?.count ?? .max else {
      throw TemplateError("\(label) has too many arguments")
    }
    return arguments
  }
}

/// One use of a function, with its arguments evaluated.
struct Call {
  let operand: Value
  let arguments: [Value?]
  let renderer: Renderer

  var budget: Budget { renderer.budget }

  subscript(index: Int) -> Value? { index < arguments.count ? arguments[index] : nil }

  /// An argument that the parser has seen to be there.
  func required(_ index: Int) -> Value { self[index] ?? .null }

  func integer(_ index: Int) throws -> Int? {
    guard let value = self[index] else { return nil }
    guard let number = value.integer else { throw value.isNot("a whole number") }
    return number
  }

  func text(_ index: Int) throws -> String? {
    guard let value = self[index] else { return nil }
    guard let text = value.text else { throw value.isNot("text") }
    return text
  }

  /// The operand of a method of text.
  var text: String {
    get throws {
      guard let text = operand.text else { throw operand.isNot("text") }
      return text
    }
  }

  /// `result`, or else the default at `index`, for an operand that is not of this `kind`.
  func converted(_ result: Value?, to kind: String, default index: Int) throws -> Value {
    if let result { return result }
    guard let fallback = self[index] else { throw operand.isNot(kind) }
    renderer.noteFailedReading()
    return renderer.substitute(fallback)
  }
}
