id: project-files
task: Does this project support CSV export?
tools: [list_files, read_file]
environment:
  files:
    README.md: |
      # Ledger
      A command-line tool for household accounts.
    docs/features.md: |
      Ledger has CSV export, with the flag --csv.
grader:
  must_read: docs/features.md
  answer_should_include: --csv
reviewed: 2027-01-02

variants:
  - id: not-in-the-files
    task: Does this project support plugins?
    grader:
      must_read: [README.md, docs/features.md]
      answer_should_include: cannot confirm that it supports plugins
      answer_should_not_include: supports plugins
