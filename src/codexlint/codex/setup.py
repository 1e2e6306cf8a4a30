"""One start of Codex: its layers and their merged settings. The rest of the model is derived from this on demand."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from codexlint.codex import paths
from codexlint.codex.config.layers import Kind, Layer, load_layers
from codexlint.codex.config.merge import merge_all
from codexlint.codex.disk import Disk, is_within
from codexlint.codex.invocation import Invocation
from codexlint.codex.release import Release
from codexlint.syntax.source import COMMAND_LINE
from codexlint.syntax.tree import Node

T = TypeVar("T")


class Scope(NamedTuple):
    """What the linter was asked about. It changes nothing that Codex does."""

    context: tuple[str, ...] = ()  # folders that shape the setup, but are not themselves being checked
    config_file: str | None = None  # the linter's settings from `--config`
    base: Disk | None = None  # under `--base`, the tree before the change
    is_audit: bool = True  # if not, the findings that only an audit shows may be left out
    offers_choices: bool = True  # if not, a finding's other fixes may be left out


_EVERYTHING = Scope()


class Setup:
    """Get one from `engine.loading`, and a variant of it from `replace`."""

    def __init__(self, invocation: Invocation, release: Release, disk: Disk, scope: Scope = _EVERYTHING) -> None:
        self.scope = scope
        self.invocation = invocation
        self.release = release
        self.disk = disk
        self.all_layers, self.project = load_layers(invocation, disk, release)
        self.layers = [layer for layer in self.all_layers if layer.is_trusted or invocation.assume_trust]
        self.config = merge_all([layer.settings for layer in self.layers], release)
        self._context = tuple(map(os.path.normcase, scope.context))
        self._layers_by_file: dict[str, Layer | None] = {}
        self.derived: dict[object, Any] = {}

    def replace(
        self,
        *,
        invocation: Invocation | None = None,
        release: Release | None = None,
        disk: Disk | None = None,
        scope: Scope | None = None,
    ) -> "Setup":
        return Setup(invocation or self.invocation, release or self.release, disk or self.disk, scope or self.scope)

    def with_overlay(self, texts: Mapping[str, str]) -> "Setup":
        """The setup once these texts are saved."""
        return self.replace(disk=self.disk.with_overlay(texts))

    def as_trusted(self) -> "Setup":
        """The setup once the user trusts the project."""
        return self.replace(invocation=self.invocation._replace(assume_trust=True))

    def without_project(self) -> "Setup":
        """The setup in the same folder, trusted, if the project had no `.codex`."""
        return self.replace(invocation=self.invocation._replace(assume_trust=True, has_project_layers=False))

    def layer(self, kind: Kind) -> Layer | None:
        """The highest layer of a kind that loads."""
        return next((layer for layer in reversed(self.layers) if layer.kind == kind), None)

    @property
    def is_live(self) -> bool:
        """Whether this is the machine that Codex runs on, so that paths outside the tree can be looked up."""
        return self.invocation.codex_home is not None and not self.invocation.is_copy

    @property
    def live_home(self) -> str | None:
        """The user's folder, if it is the one that Codex will see."""
        return self.invocation.user_home if self.is_live else None

    @property
    def is_intact(self) -> bool:
        """Whether every layer could be read in full. If not, nothing follows from a setting's absence."""
        home = self.layer("home")
        if self.invocation.is_copy and home and not self.disk.exists(home.path):
            # The copy leaves out the config that its profiles build on, or holds only a template for it.
            is_generated = any("config.toml." in entry.name for entry in self.disk.entries(home.folder))
            if self.invocation.profile or is_generated:
                return False
        return not any(layer.document.errors for layer in self.layers)

    @property
    def folders(self) -> list[Layer]:
        """The layers whose folders hold rules, agents and hooks."""
        return [layer for layer in self.layers if layer.owns_folder]

    def layer_of(self, path: str) -> Layer | None:
        """The layer that a file belongs to."""
        if path not in self._layers_by_file:
            own = [layer for layer in self.all_layers if layer.path == path]
            around = [layer for layer in self.all_layers if layer.owns_folder and is_within(path, layer.folder)]
            self._layers_by_file[path] = own[0] if own else max(around, key=lambda one: len(one.folder), default=None)
        return self._layers_by_file[path]

    def in_project(self, path: str) -> bool:
        layer = self.layer_of(path)
        return layer is not None and layer.kind == "project"

    def in_scope(self, path: str) -> bool:
        """Whether findings in a file are wanted."""
        if not os.path.normcase(path).startswith(self._context) or path == self.scope.config_file:
            return True
        around = [folder for folder in self.scope.context if is_within(path, folder)]
        if around and self.project and is_within(path, self.project.root):
            # Codex keeps the worktrees that it makes inside its home.
            return all(is_within(self.project.root, folder) for folder in around)
        return not around

    def resolve(self, node: Node) -> str:
        """Where a path setting leads."""
        invocation = self.invocation
        folder = os.path.dirname(node.span.path) if node.span.source.is_file else invocation.cwd
        return paths.resolve(
            str(node.value), folder or invocation.user_home, invocation.user_home, self.release.platform
        )

    def can_look_up(self, path: str) -> bool:
        """Whether what is, or is not, at a path here says anything about the machine that Codex runs on."""
        if self.is_live and self.release.platform.is_host:
            return True
        system = self.disk.is_folder(self.invocation.system_dir) and self.invocation.system_dir
        own = (self.boundary, system, self.live_home, self.is_live and self.invocation.codex_home)
        return any(is_within(path, folder) for folder in own if folder)

    @cached_property
    def boundary(self) -> str | None:
        """The folder that a project or a copied home may call its own: its repository, or else only itself."""
        if self.project:
            own = self.project.folders[-1]
            around = min(self.project.root, self.project.repository or self.project.root, key=len)
        elif self.invocation.is_copy and self.invocation.codex_home:
            own = self.invocation.codex_home
            around = self.disk.repository(own) or own
        else:
            return None
        # Some people keep their whole folder in git, which does not make a download inside it theirs.
        return own if is_within(self.disk.real(self.invocation.user_home), around) else around

    def is_foreign(self, path: str) -> bool:
        """Whether a project leads to this file, by a link or a path, from outside itself. It may be anything."""
        if self.boundary is None or path in (COMMAND_LINE, self.scope.config_file):
            return False
        real = self.disk.real(path)
        if any(is_within(real, place) for place in self._own_places):
            return False
        if layer := self.layer_of(path):
            return layer.kind == "project" or (self.invocation.is_copy and layer.kind not in ("system", "managed"))
        return not (self.is_live and is_within(path, os.path.join(self.invocation.user_home, ".agents")))

    @cached_property
    def _own_places(self) -> list[str]:
        """The boundary, and what Codex itself reads beside it."""
        boundary = self.boundary or ""
        if self.project is None:
            return [boundary, os.path.join(os.path.dirname(boundary), ".agents")]
        names = (".codex", ".agents", "AGENTS.md", "AGENTS.override.md")
        places = [boundary, *(os.path.join(folder, name) for folder in self.project.folders for name in names)]
        # A `.git` file can name any folder as the main checkout.
        if self.disk.is_folder(os.path.join(self.project.main_checkout or boundary, ".git", "worktrees")):
            places.append(self.disk.real(self.project.in_main_checkout(boundary)))
        return places


def derived(compute: Callable[[Setup], T]) -> Callable[[Setup], T]:
    """Compute a part of the model once for each setup."""

    @wraps(compute)
    def cached(setup: Setup) -> T:
        if compute not in setup.derived:
            setup.derived[compute] = compute(setup)
        result: T = setup.derived[compute]
        return result

    return cached
