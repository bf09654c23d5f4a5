"""How a value is written. The less certain that it is a value at all, the more it must look like a secret."""

LITERAL = "literal"  # quoted, or in a place where no expression can stand
SETTING = "setting"  # unquoted and alone on its row, as in YAML or INI
ARGUMENT = "argument"  # where a command, a function or a sentence puts a secret, but might put something else
LOOSE = "loose"  # among code or prose, or only loosely tied to its name
