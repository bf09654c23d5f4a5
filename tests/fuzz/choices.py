"""Turns a fuzzer's bytes into choices, so that most inputs are well formed and have a known meaning."""

import json

_CHARACTERS = ["a", "key", " ", '"', "\\", "/", "//", "/*", "*/", ":", ",", "{", "]", "\n", "é", "😀", "\u2028", "1"]
_SCALARS = [0, 1, 1.0, -2.5e30, True, False, None]


class Members(list):
    """An object as its pairs, which may repeat a name."""


class Choices:
    def __init__(self, data):
        self._data = iter(data)

    def below(self, count):
        """Gives 0 once the bytes are used up."""
        return next(self._data, 0) % count

    def pick(self, options):
        return options[self.below(len(options))]

    def several(self, make, most):
        return [make() for _ in range(self.below(most + 1))]

    def text(self, pieces=_CHARACTERS, most=4):
        return pieces[0][:0].join(self.several(lambda: self.pick(pieces), most))

    def value(self, depth=4):
        kind = self.below(4 if depth else 2)
        if kind == 2:
            return self.several(lambda: self.value(depth - 1), 3)
        if kind == 3:
            return Members(self.several(lambda: (self.text(), self.value(depth - 1)), 3))
        return self.pick(_SCALARS) if kind else self.text()

    def spelled(self, value, spaces):
        """The value as JSON, with any of these between its tokens."""
        if isinstance(value, Members):
            pairs = (f"{self.spelled(name, spaces)}:{self.spelled(held, spaces)}" for name, held in value)
            bare = "{" + ",".join(pairs) + self.pick(spaces) + "}"
        elif isinstance(value, list):
            bare = "[" + ",".join(self.spelled(held, spaces) for held in value) + self.pick(spaces) + "]"
        else:
            bare = json.dumps(value, ensure_ascii=bool(self.below(2)))
        return self.pick(spaces) + bare + self.pick(spaces)
