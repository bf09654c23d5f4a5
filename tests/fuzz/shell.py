"""Any text can be split, and a script that is put together from known commands gives them back."""

import re
import shlex

from afterlog.base.shell import commands

from .choices import Choices

_PIECES = ["git", "a", "2", "-f", " ", "'", '"', "\\", "$", "`", "#", ";", "(", ")", "<", "\n", "é", "EOF"]
_SEPARATORS = ["; ", " && ", "||", " | ", " & ", "\n", " # it's a (note\n", " &&\n  "]
_BLANKS = [" ", "\t", " \\\n  ", " 2>&1 ", " >out ", " <<<'a b' ", " &>>log "]


def check(data):
    assert all(words and all(isinstance(word, str) for word in words) for words in commands(data.decode("latin-1")))
    expected = []
    script = _script(Choices(data), expected, depth=2)
    assert commands(script) == expected, script


def _script(choices, expected, depth):
    """Adds the commands to expected in the order that they end."""
    script = ""
    for _ in range(1 + choices.below(3)):
        if depth and choices.below(6) == 5:
            script += f"( {_script(choices, expected, depth - 1)})" + choices.pick(_SEPARATORS)
            continue
        words, spelled = zip(*(_word(choices, expected, depth) for _ in range(1 + choices.below(3))), strict=True)
        expected.append(list(words))
        script += "".join(word + choices.pick(_BLANKS) for word in spelled)
        if choices.below(5) == 4:
            opening, indent = choices.pick([("<<EOF", ""), ("<< 'EOF'", ""), ('<<-"EOF"', "\t")])
            body = choices.text(["git add", " ", "'", ")", "\n", " EOF", "\n\tEOF\n" if not indent else "x"])
            script += f"{opening}\n{body}\n{indent}EOF\n"
        else:
            script += choices.pick(_SEPARATORS)
    expected.append(["true"])
    return script + "true\n"


def _word(choices, expected, depth):
    """A word, and one way to spell it."""
    text, style = choices.text(_PIECES), choices.below(7 if depth else 5)
    if style >= 5:
        quote = '"' * (style - 5)
        return "x$()", f"{quote}x$( {_script(choices, expected, depth - 1)}){quote}"
    if style == 4:  # within double quotes a backslash stays, unless it has something to protect
        return text + "\\a", '"' + re.sub(r'[$`"\\]', r"\\\g<0>", text) + '\\a"'
    if style == 3:
        return text, "$'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"
    if style == 2:
        return text, '"\\\n' + re.sub(r'[$`"\\]', r"\\\g<0>", text) + '"'
    if style == 1 and text and "\n" not in text:
        return text, "".join("\\" + character for character in text)
    return text, shlex.quote(text)
