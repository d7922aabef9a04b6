import JSON

/// The short keys of Home Assistant's discovery, as far as they are read here.
enum Abbreviations {
  private static let longForms: [String: String] = [
    "avty": "availability", "avty_mode": "availability_mode", "avty_t": "availability_topic",
    "avty_tpl": "availability_template", "cdevs": "child_devices",
    "cmd_off_tpl": "command_off_template", "cmd_on_tpl": "command_on_template",
    "cmd_t": "command_topic", "cmd_tpl": "command_template", "cmps": "components",
    "cns": "connections", "dev": "device", "dev_cla": "device_class", "en": "enabled_by_default",
    "exp_aft": "expire_after", "ids": "identifiers", "migr_discvry": "migrate_discovery",
    "off_dly": "off_delay", "opt": "optimistic", "p": "platform", "pl_avail": "payload_available",
    "pl_cls": "payload_close", "pl_home": "payload_home", "pl_not_avail": "payload_not_available",
    "pl_not_home": "payload_not_home", "pl_off": "payload_off", "pl_on": "payload_on",
    "pl_open": "payload_open", "pl_prs": "payload_press", "pl_rst": "payload_reset",
    "pl_stop": "payload_stop", "pos_clsd": "position_closed", "pos_open": "position_open",
    "pos_t": "position_topic", "pos_tpl": "position_template", "set_pos_t": "set_position_topic",
    "set_pos_tpl": "set_position_template", "stat_closing": "state_closing",
    "stat_clsd": "state_closed", "stat_jam": "state_jammed", "stat_locked": "state_locked",
    "stat_locking": "state_locking", "stat_off": "state_off", "stat_on": "state_on",
    "stat_open": "state_open", "stat_opening": "state_opening", "stat_stopped": "state_stopped",
    "stat_t": "state_topic", "stat_tpl": "state_template", "stat_unlocked": "state_unlocked",
    "stat_unlocking": "state_unlocking", "stat_val_tpl": "state_value_template", "t": "topic",
    "unit_of_meas": "unit_of_measurement", "val_tpl": "value_template",
  ]

  /// An object's members under their long keys. Anything else has none.
  static func expand(_ value: JSONValue?) -> [String: JSONValue] {
    Dictionary((value?.members ?? []).map { (longForms[$0.key] ?? $0.key, $0.value) }) { $1 }
  }
}
