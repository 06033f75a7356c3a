# The Compose file's grader reads this folder, and reloads it when it changes.
include: [builtin:default]
rules: []
