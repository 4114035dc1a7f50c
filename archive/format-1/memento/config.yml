# Settings for memento. Edit them freely, then run `memento upgrade`.
format: 1

# 1 essentials, 2 memory, 3 enforced. `memento guide ladder` says when to move.
rung: 3
name: shop

# Any of claude, codex, cursor, gemini and copilot.
assistants: [claude]

# Commands that need your approval each time.
one_way_doors: [make deploy]

# sequential, or random for teams that add records from many clones.
ids: sequential

# Labels for notes that belong to no one folder.
areas: [cross-cutting, ci, docs, skills]

# Folder globs, such as packages/*, whose notes are filed beside their code.
packages: [billing]

# shared, or branch for a pair of files on each branch.
working_context: shared

# words, or meaning, which needs the [meaning] extra.
search: words

# What rung 3 connects. `memento guide enforcement` describes each.
wire: [brief, doors, notes, handover, mcp, commit, ci]

# Where CI installs memento from, such as git+https://HOST/memento@TAG.
install_from: git+https://example.com/memento
