"""The flows that a workspace can run: those built in, and its own. Runs under way keep the flow they started with."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, builtin_paths, compile_files, listed_builtins, source_files
from pipeline.flows.flow import Flow
from pipeline.flows.names import NAME
from pipeline.flows.triggers import brief_after, command_of
from pipeline.models import Event, StoredFlow
from pipeline.wording import as_known, suggestion


def find_flow(name: str) -> Flow:
    """By name, never by path."""
    if as_known(name, builtin_paths()) in builtin_paths():
        return builtin_flow(name)
    return _stored(name).compiled()


def find_source(name: str) -> dict[str, str]:
    """A flow's files as their author wrote them."""
    if name.lower() in builtin_paths():
        return source_files(builtin_paths()[name.lower()])
    return dict(_stored(name).files)


def all_flows() -> list[Flow]:
    return [*map(builtin_flow, builtin_paths()), *_own_flows()]


def triggered(text: str) -> tuple[Flow, str] | None:
    """The flow and the brief that a text such as `/write some topic` asks for."""
    if not text.lstrip().startswith("/"):
        return None
    for flow in reversed(all_flows()):  # The workspace's own come first.
        if (brief := brief_after(flow.triggers, text)) is not None:
            return flow, brief
    return None


@transaction.atomic
def save_flow(files: dict[str, str], *, by: User, name: str = "", over: str | None = None) -> StoredFlow:
    """Add a flow, or replace the one of that name. `over` is the version that its author saw: '' for none."""
    require_permission(by, "pipeline.change_storedflow")
    flow = compile_files(files)
    name = name.strip() or flow.name
    if not NAME.fullmatch(name):
        raise BadInput(f"'{name}' cannot name a flow. Use up to 60 letters, digits and hyphens.")
    if name.lower() in builtin_paths():
        raise BadInput(f"'{name}' is a built-in flow. Give yours another name.")
    current = StoredFlow.objects.select_for_update().filter(name=name).first()
    if current and over not in (None, current.version):
        raise BadInput(
            f"{current.author} has saved another flow as '{name}'. Open that one, or give yours another name."
        )
    _refuse_taken_triggers(flow, name)
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject=f"flow {name}", reason="Saved.")
    return StoredFlow.objects.update_or_create(name=name, defaults={"files": files, "author": by})[0]


@transaction.atomic
def remove_flow(name: str, *, by: User) -> None:
    require_permission(by, "pipeline.delete_storedflow")
    if name in builtin_paths():
        raise BadInput(f"'{name}' is a built-in flow, which cannot be removed.")
    _stored(name, suggests_builtins=False).delete()
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject=f"flow {name}", reason="Removed.")


def _stored(name: str, *, suggests_builtins: bool = True) -> StoredFlow:
    if NAME.fullmatch(name) and (found := StoredFlow.objects.filter(name=name).first()):
        return found
    names = list(StoredFlow.objects.values_list("name", flat=True))
    if (known := as_known(name, names)) != name:
        return StoredFlow.objects.get(name=known)
    builtins = listed_builtins() if suggests_builtins else []
    raise BadInput(f"There is no flow '{name}'. {suggestion(name, [*builtins, *names])}")


def _own_flows() -> list[Flow]:
    """One that this release cannot compile is left out, so that it does not hold up the rest. Its page says why."""
    flows = []
    for stored in StoredFlow.objects.all():
        with suppress(BadInput):
            flows.append(stored.compiled())
    return flows


def _refuse_taken_triggers(flow: Flow, name: str) -> None:
    for other in _own_flows():
        for trigger in flow.triggers:
            if other.name != name and brief_after(other.triggers, trigger) is not None:
                raise BadInput(f"{command_of(trigger)} already starts the flow '{other.name}'. Choose another command.")
