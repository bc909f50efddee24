schemaVersion: "1.0"
pack:
  key: orders
  title: Order files
  tools: [digest]
  automations: [automation.yaml]
