"""The dialect of Starlark that Codex runs `.rules` files in: a parser and a bounded evaluator."""
