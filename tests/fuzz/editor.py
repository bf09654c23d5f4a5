"""An edited document holds the value that was asked for, and an addition costs it none of its text."""

import json

from afterlog.base.jsonedit import rewritten, without_comments

from .choices import Choices, Members

_SPACES = ["", "", " ", "\n", "\r\n  ", "\n\t", '// a "note, ]\n', "/* } */", "//\r\n", '/*\n "//" */']


def check(data):
    choices = Choices(data)
    text = choices.spelled(Members(choices.several(lambda: (choices.text(), choices.value()), 3)), _SPACES)
    old = _parsed(text)
    assert rewritten(text, old) == text
    new = _changed(old, choices)
    assert _exact(_parsed(edited := rewritten(text, new))) == _exact(new), (text, new, edited)

    grown = rewritten(text, old | {"added": [1]})
    remaining = iter(grown)
    assert all(character in remaining for character in "".join(text.split())), (text, grown)
    assert _exact(_parsed(rewritten(grown, old))) == _exact(old), (text, grown)


def _parsed(text):
    return json.loads(without_comments(text))


def _exact(value):
    """Python takes true for 1."""
    return json.dumps(value, sort_keys=True)


def _changed(value, choices):
    def fresh():
        return json.loads(choices.spelled(choices.value(2), [""]))

    if isinstance(value, dict):
        kept = {name: _changed(held, choices) for name, held in value.items() if choices.below(5) < 4}
        return kept | dict(choices.several(lambda: (choices.text(), fresh()), 1))
    if isinstance(value, list):
        kept = [_changed(held, choices) for held in value if choices.below(5) < 4]
        return [*choices.several(fresh, 1), *kept, *choices.several(fresh, 1)]
    return fresh() if choices.below(4) == 3 else value
