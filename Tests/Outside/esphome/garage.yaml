# A garage controller for ESPHome's host platform. It prints each command that its cover gets.
esphome:
  name: garage
  friendly_name: Garage
  includes: [loopback.h]
  on_boot:
    - cover.template.publish: {id: door, position: 0}
    - binary_sensor.template.publish: {id: beam, state: false}

host:
mdns:
  disabled: true
api:
  reboot_timeout: 0s

cover:
  - platform: template
    id: door
    name: Door
    device_class: garage
    has_position: true
    open_action:
      - lambda: say("open");
      - cover.template.publish: {id: door, position: 0.4, current_operation: OPENING}
      - delay: 500ms
      - cover.template.publish: {id: door, position: 1, current_operation: IDLE}
    close_action:
      - lambda: say("close");
      - cover.template.publish: {id: door, position: 0.6, current_operation: CLOSING}
      - delay: 500ms
      - cover.template.publish: {id: door, position: 0, current_operation: IDLE}
    position_action:
      - lambda: say("position");
      - cover.template.publish: {id: door, position: !lambda return pos;}
    stop_action:
      - lambda: say("stop");

binary_sensor:
  - platform: template
    id: beam
    name: Obstruction
    device_class: problem

sensor:
  - platform: template
    name: Temperature
    unit_of_measurement: °C
    accuracy_decimals: 1
    update_interval: 1s
    lambda: return 18.34;
  - platform: template
    name: Unplugged
    update_interval: never

text_sensor:
  - platform: template
    name: Note
    update_interval: 1s
    lambda: return {"hello"};

switch:
  - platform: template
    name: Block
    optimistic: true
    on_state:
      - binary_sensor.template.publish: {id: beam, state: !lambda return x;}

output:
  - platform: template
    id: lamp
    type: binary
    write_action:
      - lambda: return;

light:
  - platform: binary
    name: Light
    output: lamp

button:
  - platform: template
    name: Bell
    on_press:
      - lambda: say("bell");
