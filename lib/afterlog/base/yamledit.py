"""Adds a word to a list in a YAML file, or takes it out. Comments and layout stay as they are."""

from __future__ import annotations

from collections.abc import Sequence

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from .errors import Refused


def items(text: str, path: Sequence[str]) -> list[object]:
    """Gives the list that the keys lead to."""
    value = _loaded(text)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, list) else []


def with_item(text: str, path: Sequence[str], word: str) -> str:
    if word in (listed := items(text, path)):
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    chain = _chain(text, path)
    node, missing = chain[-1][1], path[len(chain) - 1 :]
    if node is None or (len(chain) == 1 and _is_block(node)):
        rows = [f"{'  ' * depth}{key}:" for depth, key in enumerate(path)] + [f"{'  ' * len(path)}- {word}", ""]
        edited = text + (newline if text and not text.endswith("\n") else "") + newline.join(rows)
    elif isinstance(node, ScalarNode):
        start, end = node.start_mark.index, node.end_mark.index
        edited = text[:start] + (" " if start == end else "") + _flow(missing, word) + text[end:]
    else:
        if _is_block(node):
            start, item, after = node.start_mark.index, f"- {word}", newline + " " * node.start_mark.column
        else:  # just inside its bracket
            start, item, after = node.start_mark.index + 1, word, ", " if node.value else ""
        entry = f"{missing[0]}: {_flow(missing[1:], word)}" if missing else item
        edited = text[:start] + entry + after + text[start:]
    return _checked(text, edited, path, [word, *listed])


def without_item(text: str, path: Sequence[str], word: str) -> str:
    """Takes a word out of a list, and removes the keys that this leaves with nothing."""
    if word not in (listed := items(text, path)):
        return text
    chain = _chain(text, path)
    holder = chain[-1][1]
    found = (node for node in holder.value if node.value == word) if isinstance(holder, SequenceNode) else iter(())
    if not (item := next(found, None)):
        return _checked(text, text, path, [])
    first, last = item, item
    while len(chain) > 1 and (holder := chain[-1][1]) and len(holder.value) == 1:
        last = last if _is_block(holder) else holder
        first = chain.pop()[0] or first
    start, end = first.start_mark.index, last.end_mark.index
    if _is_block(chain[-1][1]):
        start, end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    else:
        end = len(text) - len(text[end:].lstrip(" ").removeprefix(",").lstrip(" "))
    return _checked(text, text[:start] + text[end:], path, [other for other in listed if other != word])


def _loaded(text: str) -> object:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:  # its message would quote the line
        mark = getattr(error, "problem_mark", None)
        raise Refused("is not valid YAML" + (f", at line {mark.line + 1}" if mark else "")) from None


def _chain(text: str, path: Sequence[str]) -> list[tuple[Node | None, Node | None]]:
    """Gives the document, and then each key and its value for as far as the path exists."""
    chain: list[tuple[Node | None, Node | None]] = [(None, yaml.compose(text, yaml.SafeLoader))]
    for name in path:
        pairs = node.value if isinstance(node := chain[-1][1], MappingNode) else []
        if not (found := [pair for pair in pairs if pair[0].value == name]):
            break
        chain.append(found[-1])
    return chain


def _is_block(node: Node | None) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def _flow(keys: Sequence[str], word: str) -> str:
    return f"{{{keys[0]}: {_flow(keys[1:], word)}}}" if keys else f"[{word}]"


def _checked(text: str, edited: str, path: Sequence[str], wanted: list[object]) -> str:
    """Reads the result back and refuses a wrong one, as YAML has many more forms than are edited here."""
    try:
        is_right = items(edited, path) == wanted and _rest(_loaded(edited), path) == _rest(_loaded(text), path)
    except Refused:
        is_right = False
    if not is_right:
        raise Refused(f"has {'.'.join(path)} in a form that afterlog cannot edit")
    return edited


def _rest(value: object, path: Sequence[str]) -> object:
    """Gives all but the list, and None for what is empty without it."""
    if not path:
        return None if isinstance(value, list) else value
    if not isinstance(value, dict):
        return value
    others = {key: inner for key, inner in value.items() if key != path[0]}
    inside = _rest(value.get(path[0]), path[1:])
    return (others if inside is None else {**others, path[0]: inside}) or None
