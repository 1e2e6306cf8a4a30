"""What one look at the disk takes over from another."""

import gc
import weakref

from codexlint.codex.disk import Disk


def test_only_changed_files_are_read_anew_and_old_ones_die(world):
    world.write({"a.toml": "a = 1", "b.toml": "b = 1"})
    kept, changed = str(world.path("a.toml")), str(world.path("b.toml"))
    disk = Disk()
    source, old = disk.read(kept), weakref.ref(disk.read(changed))
    disk = Disk({changed: "b = 2"}, earlier=disk)
    assert (disk.read(kept) is source, disk.read(changed).text) == (True, "b = 2")
    disk = disk.with_overlay({})
    gc.collect()
    assert old() is None
