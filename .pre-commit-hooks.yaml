# A finding may rest on several files, so the whole repository is checked when any of its configuration changes.
- &check
  id: codexlint
  name: codexlint
  description: Check OpenAI Codex configuration.
  entry: codexlint check --allow-empty .
  language: python
  pass_filenames: false
  files: |
    (?x)
    (^|/)(
      # Layers, shared skills, plugins and marketplaces, also under the names that chezmoi and stow give them.
      ([a-z]+_)*(\.|dot[-_])(codex|agents|(codex|claude|cursor)-plugin)(/|$)
      # A copy of a home, or a plugin, may be in a folder of any name.
    | codex/config[._-][^/]*$ | skills/ | hooks/[^/]+\.(sh|py|ps1)$
    | agents/[^/]+\.(toml|yaml)$
    | ([a-z]+_)*(
        AGENTS(\.override)?\.md | SKILL\.md
      | ([^/]+[._-])?config([._-]codex)?\.toml | (requirements|environments|codexlint)\.toml | codexlint\.lock
      | (hooks|plugin|marketplace|auth|\.mcp|\.app)\.json | [^/]+\.rules
      )(\.(tmpl|tpl|j2|jinja2?|tera|erb|template|in))?$
    )
  types: [] # links too: Codex skips some of them

- <<: *check
  id: codexlint-fix
  name: codexlint --fix
  description: Check OpenAI Codex configuration, and apply the safe fixes.
  entry: codexlint check --allow-empty --fix .
