import JSON

/// The apps that are known: those built in, and those of the user's `apps.json`.
package struct AppCatalog: Equatable, Sendable {
  package private(set) var apps: [AgentApp]

  /// The built-in apps. A test checks that they can be read.
  package static let builtIn: AppCatalog =
    (try? AppCatalog(apps: []).adding(["apps": builtInApps])) ?? AppCatalog(apps: [])

  /// The catalog with the apps of a file, which win over those with the same code.
  package func adding(_ file: JSONValue) throws(AppsError) -> AppCatalog {
    guard let entries = try AppsEntry(value: file).list("apps") else {
      throw AppsError(description: #"it must have the form {"apps":[{"code":"…","name":"…"}]}"#)
    }
    var catalog = self
    for entry in entries {
      let app = try AgentApp(entry, known: catalog)
      catalog.apps.removeAll { $0.has(code: app.code) }
      catalog.apps.append(app)
    }
    return catalog
  }

  /// Finds an app by its code or its name, ignoring case.
  package subscript(codeOrName: String) -> AgentApp? {
    apps.last { $0.has(code: codeOrName) }
      ?? apps.last { $0.name.lowercased() == codeOrName.lowercased() }
  }
}
