"""Links that a write must not follow."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.disk import ancestors, is_within
from codexlint.codex.setup import Setup


class Trees(NamedTuple):
    """Whose links are whose. A link in a checked tree may be anyone's; one in the live home is the user's own."""

    checked: tuple[str, ...]
    live_home: str | None

    @classmethod
    def of(cls, setup: Setup) -> "Trees":
        return cls((setup.boundary,) if setup.boundary else (), setup.invocation.codex_home if setup.is_live else None)

    def link_on(self, path: str) -> str | None:
        """The first link that a checked tree holds on the way to a path, also behind other links."""
        if not any(map(_link_target, ancestors(os.path.join(os.getcwd(), path)))):
            return None
        trees = [os.path.realpath(tree) for tree in self.checked]
        for link in _links_on(path, set()):
            around = [tree for tree in trees if is_within(os.path.dirname(link), tree)]
            if around and not self._is_users_own(link, around):
                return link
        return None

    def _is_users_own(self, link: str, trees: list[str]) -> bool:
        """The user's folder may itself be a checked repository, and Codex keeps worktrees inside its home."""
        if self.live_home is None:
            return False
        home = os.path.realpath(self.live_home)
        is_in_home = is_within(link, home) and all(is_within(home, tree) for tree in trees)
        return is_in_home or link in _links_on(self.live_home, set())


def _links_on(path: str, seen: set[str]) -> Iterator[str]:
    """Each link that opening a path would follow, by the real path of the folder that holds it."""
    for step in reversed(ancestors(os.path.join(os.getcwd(), path))):
        link = os.path.join(os.path.realpath(os.path.dirname(step)), os.path.basename(step))
        if link not in seen and (target := _link_target(link)):
            seen.add(link)
            yield link
            yield from _links_on(os.path.join(os.path.dirname(link), target), seen)


def _link_target(path: str) -> str | None:
    try:
        return os.readlink(path)  # unlike `islink`, this also knows Windows' junctions
    except (OSError, ValueError):
        return None
