import JSON

/// The six apps that the Controller app knew, in the form of `apps.json`.
let builtInApps: JSONValue = [
  [
    "code": "0028C36B-444A-408D-B862-F8E4C17CB6D6", "name": "MatrixClock", "icon": "🕒",
    "controls": clockControls, "actions": [action("reboot", at: "/action"), reset(at: "/action")],
  ],
  [
    "code": "B14E7692-6D05-4AC6-B66A-AB40C98E3D5B", "name": "Clock", "icon": "🕒",
    "controls": clockControls, "actions": [action("world", at: "/action"), reset(at: "/action")],
  ],
  [
    "code": "1BD51C33-9F34-48A9-95EA-C3F589A8136C", "name": "BigClock", "icon": "🕒",
    "controls": clockControls, "actions": [reset(at: "/action")], "state_path": "/settings",
    "state_fields": [
      "mode", "bst", "flash", "colon", "bright", "world", "offset", "on", "connection", "debug",
    ],
  ],
  [
    "code": "761DDC8C-E7F5-40D4-87AC-9B06D91A672D", "name": "Weather", "icon": "⛅",
    "actions": [
      action("update", at: "/update"), action("power", at: "/update"),
      action("reboot", at: "/update"), reset(at: "/update"),
    ],
  ],
  [
    "code": "8B6B3A11-00B4-4304-BE27-ABD11DB1B774", "name": "HomeWeather", "icon": "⛅",
    "actions": [
      ["name": "advance", "path": "/dimmer", "body": ["advance": "advance"]],
      ["name": "reset", "path": "/reset", "body": ["reset": "reset"], "wipes_settings": true],
    ],
  ],
  [
    "code": "0B5D0687-6095-4F1D-897C-04664B143702", "name": "ThermalForecastWorld", "icon": "⛅",
    "actions": [action("reboot", at: "/actions")],
    "controls": [
      [
        "name": "power", "path": "/actions", "body": ["action": "power"], "key": "power",
        "payload_on": "1", "payload_off": "0", "json_path": "ispowered",
      ]
    ],
  ],
]

private let clockControls: JSONValue = [
  ["name": "light", "path": "/settings", "key": "setlight", "json_path": "on"],
  ["name": "24h", "path": "/settings", "key": "setmode", "json_path": "mode"],
  [
    "name": "brightness", "path": "/settings", "key": "setbright", "max": 15, "as_text": true,
    "json_path": "bright",
  ],
]

private func action(_ name: String, at path: String) -> JSONValue {
  ["name": .string(name), "path": .string(path), "body": ["action": .string(name)]]
}

private func reset(at path: String) -> JSONValue {
  var reset = action("reset", at: path)
  reset["wipes_settings"] = true
  return reset
}
