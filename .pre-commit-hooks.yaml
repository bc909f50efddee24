- id: jupyter-automation-check
  name: Check automations
  description: Check declarations, manifests and packs against the files around them.
  entry: jupyter-automation check
  language: python
  # Any file can break a declaration, even by being deleted, and pre-commit passes no deleted file.
  args: [.]
  pass_filenames: false
  always_run: true
