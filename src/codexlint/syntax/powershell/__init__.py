"""PowerShell text, read with the grammar that Codex uses on Windows. The results have the shapes of `shell`."""

from codexlint.syntax.powershell.reading import read_script, uncalled_program
from codexlint.syntax.powershell.splitting import script_of, split_script

__all__ = ["read_script", "script_of", "split_script", "uncalled_program"]
