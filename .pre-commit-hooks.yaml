- id: weir-budget
  name: Budget for agent documents
  entry: weir budget --quiet
  language: golang
  pass_filenames: false
  always_run: true
