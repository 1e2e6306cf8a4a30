"""Settings that name a file or a program which is not there when Codex looks."""

from collections.abc import Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import refusal
from codexlint.codex.config.config_file import ConfigFile, is_certain, is_readable, refuses
from codexlint.codex.config.constraints import REQUIRED_FILES, violations
from codexlint.codex.config.model_catalogue import catalogue_setting, model_catalogue
from codexlint.codex.config.providers import active_provider
from codexlint.codex.config.schema import fits_pattern, mismatches
from codexlint.codex.config.servers import enabled_servers
from codexlint.codex.paths import is_absolute, is_anchored, is_for_another_system
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Related
from codexlint.registry import check
from codexlint.syntax.source import LimitError, trim
from codexlint.syntax.tree import Document, Node
from codexlint.wording import code, short_path

# Settings that Codex makes absolute as it reads their file.
_PATH_SETTINGS = (
    *REQUIRED_FILES,
    *("log_dir", "sqlite_home", "sandbox_workspace_write.writable_roots.*", "skills.config.*.path"),
    *("agents.*.config_file", "model_providers.*.auth.cwd"),
)
_SMALL_FILE = 4096  # bytes; a larger one is taken not to be blank


@check("missing-file", "error", has_fix=True)
def missing_file(setup: Setup) -> Iterator[Finding]:
    stranded = [node for file in config_files(setup) for node in _stranded_paths(file, setup)]
    for relative in stranded:
        problem = "this file is not valid on its own, which keeps its relative paths from working"
        advice = "make the path absolute, or complete the file, such as an MCP server that lacks its `command`"
        yield refusal("config", relative.span, problem, advice)._replace(schema_dependent=True)
    for key in REQUIRED_FILES:
        node = catalogue_setting(setup) if key == "model_catalog_json" else setup.config.get(key)
        if node and node.string is not None and node not in stranded:
            yield from _required_file(key, node, setup)
    if enabled_servers(setup) or setup.config.get("notify") or active_provider(setup):
        from codexlint.checks.support.programs import launch_findings

        yield from (finding for kind, finding in launch_findings(setup) if kind == "path")


def _stranded_paths(file: ConfigFile, setup: Setup) -> Iterator[Node]:
    """The relative paths in force from a file that is valid only together with the other layers."""
    if not setup.is_intact or is_readable(file, setup.release) or _is_refused_once_merged(file, setup):
        return
    for path, node in file.root.walk():
        is_relative = node.string is not None and not is_absolute(node.string)
        if is_relative and setup.config.get(*path) is node and any(fits_pattern(path, key) for key in _PATH_SETTINGS):
            yield node


def _is_refused_once_merged(file: ConfigFile, setup: Setup) -> bool:
    """Where there is no home, the user's config may hold what is absent."""
    if any(refuses(found) and is_certain(found) for found in mismatches(setup.config, file.schema)):
        return True
    return any(setup.invocation.codex_home or not found.is_absence for found in violations(setup.config, setup.release))


def _required_file(key: str, node: Node, setup: Setup) -> Iterator[Finding]:
    path = setup.resolve(node)
    if not setup.can_look_up(path) or (not setup.is_live and is_for_another_system(node.value, setup.release.platform)):
        return
    shown = code(short_path(path, setup))
    if not setup.disk.is_file(path):
        yield refusal("config", node.span, f"there is no file {shown}", _file_advice(node.value))
    elif setup.is_foreign(path) and setup.in_project(node.span.path):
        return
    elif key == "model_catalog_json":
        if (catalogue := model_catalogue(setup)) and (fault := _catalogue_fault(catalogue)):
            finding = refusal("config", node.span, f"{shown} {fault}", "correct the file, or delete this line")
            yield finding._replace(related=tuple(Related(error.span, error.message) for error in catalogue.errors[:1]))
    elif setup.disk.size(path) < _SMALL_FILE and not trim(setup.disk.text(path)):
        yield refusal("config", node.span, f"{shown} is blank", "fill it in, or delete this line")


def _file_advice(written: str) -> str:
    if "$" in written:
        return "variables are not expanded here; `~/` is"
    return "correct the path" if is_anchored(written) else "a relative path starts at this file's folder"


def _catalogue_fault(catalogue: Document) -> str | None:
    if any(isinstance(error, LimitError) for error in catalogue.errors):
        return None
    if catalogue.errors:
        return "is not JSON"
    return None if catalogue.root.array_at("models") else "lists no `models`"
