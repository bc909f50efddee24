schemaVersion: "1.0"
automation:
  key: orders.landed
  title: Digest each order file
  trigger: {type: event, event: file.changed, glob: orders/incoming/*.csv, settle: 2s}
  action:
    type: workflow.start
    workflow: {path: orders/workflow.yaml}
    eventInputs: {path: absolutePath}
