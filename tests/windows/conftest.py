import os

collect_ignore = [] if os.environ.get("CODEX_EXE") else ["test_codex_exe.py"]
