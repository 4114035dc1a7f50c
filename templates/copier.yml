# memento renders this into a scratch folder, with framework/ beside it, and merges the result.
# AGENTS.md, CLAUDE.md and GEMINI.md hold only the text of their marked block.
_subdirectory: project
_envops:
  keep_trailing_newline: true
  trim_blocks: true
  lstrip_blocks: true
  undefined: jinja2.StrictUndefined

# Files are chosen here, because Windows does not allow Jinja in file names.
_exclude:
  - "{% if rung < 2 %}/memento/memory-prosthesis{% endif %}"
  - "{% if rung < 2 %}/memento/protocols/playbooks{% endif %}"
  - "{% if rung < 2 %}/memento/protocols/standards{% endif %}"
  - "{% if rung < 2 %}/.agents{% endif %}"
  - "{% if rung < 2 or 'claude' not in assistants %}/.claude{% endif %}"
  - "{% if not install_from %}/.github{% endif %}"
  - "{% if 'claude' not in assistants %}/CLAUDE.md{% endif %}"
  - "{% if 'gemini' not in assistants %}/GEMINI.md{% endif %}"

name:
  type: str
rung:
  type: int
assistants:
  type: json
one_way_doors:
  type: json
# Empty when no workflow is wanted.
install_from:
  type: str
# The workspace's place in its repository.
folder:
  type: str
