import JSON

/// One payload as templates see it. Its JSON is converted once, however many of them read it.
public final class TemplateInput {
  let payload: String
  private let readJSON: () -> JSONValue?
  private(set) lazy var json: Value = readJSON().map(Value.init) ?? .undefined(.notJSON)

  /// `payload` is `value`. `json` gives `value_json`, and is asked only if needed.
  public init(_ payload: String, json: @escaping () -> JSONValue?) {
    self.payload = payload
    readJSON = json
  }
}
