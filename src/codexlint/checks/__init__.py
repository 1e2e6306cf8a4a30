"""The checks, one package for each topic. Importing this package registers them all."""

from codexlint.checks import agents, config, hooks, plugins, project, rules  # noqa: F401
