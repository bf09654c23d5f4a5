"""Masks a tool's output, and keeps its shape."""

from __future__ import annotations

from .. import shielded, traces
from .masking import OutputMasker, marked_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..agents.shielding import Shielding
    from ..base.jsonio import Json
    from .call import Call

EXPLANATION = (
    "The user has afterlog mask secrets in tool output. A marker such as [REDACTED:rule] stands for a real value, "
    "which is still in the file or the environment: nothing is broken or missing. Do not try to reveal the value, and "
    "never write a marker into a file or a command in its place. Edit around it, and have commands take it from its "
    "file or variable."
)


def replacement(tool: Shielding, call: Call) -> Json | None:
    """Gives the answer that replaces the output, or None if that holds no secret."""
    output, masker = tool.output(), OutputMasker(call)
    texts = _texts_only(output, tool)
    masked, findings = masker.mask(texts, tool.command())
    if masked == texts or (replaced := _in_shape_of(output, masked)) == output:
        return None
    from ..agents.records import strings_in

    rows = marked_rows(strings_in(masked)) - marked_rows(strings_in(texts))
    is_recorded, is_first = shielded.add(call.session, call.subagent, findings, sorted(rows))
    # The next output may show these values with nothing beside them.
    is_remembered = not masker.memory.learned or traces.add_found(call.session, masker.memory.learned)
    if not (is_recorded and is_remembered):
        call.fault = "what it masked could not be recorded in the state folder"
    return tool.replacement(replaced, EXPLANATION if is_first else "")


def _texts_only(value: object, tool: Shielding) -> object:
    """Puts None for all that the agent needs as it is: numbers, the words that tell its shapes apart, and media."""
    if isinstance(value, dict):
        return {name: None if _is_no_text(value, name, tool) else _texts_only(value[name], tool) for name in value}
    if isinstance(value, list):
        return [_texts_only(member, tool) for member in value]
    return value if isinstance(value, str) else None


def _is_no_text(members: Json, name: str, tool: Shielding) -> bool:
    """Knows a tag or a medium, which stays whole.

    A marker within an image or a PDF would make the API refuse every later request of the session.
    """
    value = members[name]
    return isinstance(value, str) and (_is_word(value) if name in tool.tags else tool.is_media(members, name))


def _in_shape_of(original: Any, masked: Any) -> object:
    """Undoes _texts_only."""
    if isinstance(masked, dict) and len(masked) == len(original):  # two masked names may have become one
        pairs = zip(original.items(), masked.items(), strict=True)
        return {name if _is_word(name) else other: _in_shape_of(old, new) for (name, old), (other, new) in pairs}
    if isinstance(masked, list):
        return list(map(_in_shape_of, original, masked))
    return original if masked is None else masked


def _is_word(text: str) -> bool:
    return len(text) < 32 and text.replace("_", "").isalpha()
