"""Changes to the MCP servers and scripts that Codex starts outside the sandbox."""

import shlex
from collections.abc import Iterator

from codexlint.analysis.compare.change import Change, paired
from codexlint.analysis.compare.command_lines import download_warnings, quoted_script
from codexlint.analysis.compare.directions import is_active_variable, meaning_of
from codexlint.analysis.compare.settings import changes_between, shown
from codexlint.analysis.snapshot import Snapshot
from codexlint.analysis.snapshot.model import Definition
from codexlint.codex.hooks.events import GUARD_EVENTS
from codexlint.wording import code, dotted, listing

_VARIABLE_KEYS = ("bearer_token_env_var", "env_http_headers", "env_vars")
# With these, a server's credentials go elsewhere or other code gets them.
_REDIRECTING_KEYS = ("url", "command", "args", "env", "cwd", "http_headers_helper", "oauth")


def server_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    gone = {name: server for name, server in before.servers.items() if name not in after.servers}
    for name, new in after.servers.items():
        if old := before.servers.get(name):
            yield from _changed_server(name, old, new)
        elif former := next((one for one, old in gone.items() if _is_only_renamed(one, old, new, after)), None):
            del gone[former]
            yield Change("neutral", f"the MCP server {code(former)} is now {code(name)}", new.place, is_loss=True)
        else:
            yield _new_server(name, new)
    for name, old in gone.items():
        yield Change("stricter", f"the MCP server {code(name)} no longer starts", old.place, is_loss=True)


def setup_script_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for _, old, new in paired(before.setup_scripts, after.setup_scripts):
        if new and (old is None or old.value != new.value):
            message = f"the desktop app runs {quoted_script(new.value)} for each new worktree"
            yield Change("looser", message, new.place, notes=download_warnings(new.value), runs_code=True)
        elif old and not new:
            yield Change("stricter", "the desktop app no longer runs this script", old.place, is_loss=True)


def _is_only_renamed(former: str, old: Definition, new: Definition, after: Snapshot) -> bool:
    """Hooks know a server by its name. So does a user's config, which may hold a token for the new one."""
    if not all(was and now and was.value == now.value for _, was, now in paired(old.settings, new.settings)):
        return False
    from codexlint.codex.hooks.matchers import selects

    matchers = (hook.matcher for hook in after.hooks if hook.is_active and hook.event in GUARD_EVENTS)
    is_watched = any("mcp" in one or former in one or selects(one, f"mcp__{former}__tool") for one in matchers)
    return not is_watched and (after.has_home or ("url",) not in new.settings)


def _command_line(server: Definition) -> str:
    program, arguments = (server.settings.get((key,)) for key in ("command", "args"))
    words = [program.value] if program else []
    words += arguments.value if arguments and isinstance(arguments.value, list) else []
    return shlex.join(map(str, words))


def _new_server(name: str, server: Definition) -> Change:
    settings, line = server.settings, _command_line(server)
    notes = list(download_warnings(line))
    given = (one.value for key, one in settings.items() if key[0] in _VARIABLE_KEYS)
    if variables := [code(str(one)) for value in given for one in (value if isinstance(value, list) else [value])]:
        notes.append(f"it is given the value of {listing(variables)}")
    for key, one in settings.items():
        meaning = meaning_of(("mcp_servers", name, *key))
        if key[0] == "cwd" or (key[0] == "env" and is_active_variable(str(key[-1]))):
            notes.append(f"{code(dotted(key))} is {shown(('mcp_servers', name, *key), one.value)}")
        elif meaning.kind == "ordered" and meaning.direction(key, None, one.value) == "looser":
            notes.append(f"{code(dotted(key))} is {shown(key, one.value)}, {meaning.effect}")
    if helper := settings.get(("http_headers_helper",)):
        notes.append(f"it runs {quoted_script(str(helper.value))} outside the sandbox")
    if url := settings.get(("url",)):
        message, place = f"Codex connects to the MCP server {code(name)} at {quoted_script(str(url.value))}", url.place
    elif program := settings.get(("command",)):
        message, place = f"the MCP server {code(name)} runs {quoted_script(line)} outside the sandbox", program.place
    else:
        keys = listing(dict.fromkeys(code(key[0]) for key in settings)) or "nothing"
        message, place = f"this sets {keys} for any MCP server {code(name)} that a user has", None
    if (switch := settings.get(("enabled",))) and switch.place and place and switch.place.path != place.path:
        place = switch.place  # another layer defines it, and this one turns it on
    return Change("looser", message, place or server.place, notes=tuple(notes), runs_code=bool(line or helper))


def _changed_server(name: str, old: Definition, new: Definition) -> Iterator[Change]:
    redirects = {one.place for key, one in new.settings.items() if key[0] in _REDIRECTING_KEYS}
    line = _command_line(new)
    warnings = download_warnings(line) if line != _command_line(old) else ()
    for change in changes_between(old.settings, new.settings, ("mcp_servers", name)):
        is_grave = change.direction == "looser" and change.place in redirects
        yield change._replace(kind="server", is_grave=is_grave, notes=(*change.notes, *(warnings if is_grave else ())))
