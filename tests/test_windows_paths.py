"""Windows paths in settings, judged from any machine."""

import pytest

SANDBOXED = 'sandbox_mode = "workspace-write"\nwindows.sandbox = "elevated"\n'


@pytest.mark.parametrize(
    ("root", "is_broad"),
    [
        *[(root, True) for root in ("C:\\", "c:/users", "C:\\Users\\ann\\", r"C:\Users\ann\.codex", "~\\")],
        *[(root, False) for root in (r"C:\Users\ann\src", r"C:\Users\Public", r"D:\work")],
    ],
)
def test_writable_roots_of_a_copied_home(world, root, is_broad):
    world.write({"copy/config.toml": f"{SANDBOXED}sandbox_workspace_write.writable_roots = ['{root}']\n"})
    found = world.findings("--platform", "windows", "--as", "home", "copy", only="broad-writable-root")
    assert bool(found) == is_broad


@pytest.mark.parametrize(
    ("key", "matches"),
    [(r"c:\work\app", True), ("C:/work/app", False), (r"\\?\C:\work\app", False), (r"C:\\work\\app", False)],
)
def test_trust_keys_that_match_no_folder(world, key, matches):
    world.write({"~/.codex/config.toml": f"[projects.'{key}']\ntrust_level = 'trusted'\n"})
    found = world.findings("--platform", "windows", only="trust-entry-mismatch")
    assert [finding["help"] for finding in found] == ([] if matches else [r"write `C:\work\app`"])
