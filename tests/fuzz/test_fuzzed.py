"""What fuzzing has found, and a short seeded run of each harness, which needs no fuzzer."""

import importlib
import json
import random

import pytest

from afterlog.base.jsonedit import rewritten
from afterlog.base.shell import commands
from afterlog.git_guard.staging import blanket_staging
from fakes import expand
from fuzz import TARGETS
from redacting import redact


@pytest.mark.parametrize("target", TARGETS)
def test_each_harness_holds_on_random_bytes(target):
    check, rng = importlib.import_module(f"fuzz.{target}").check, random.Random(target)
    for size in range(200):
        check(rng.randbytes(size))


def test_a_name_far_from_its_colon_is_still_a_name():
    line = b'{"user"             : "ann", "password"         : "%b"}\n'
    assert redact(line % expand("{lower:12}", random.Random(1)).encode()) == line % b"[REDACTED:password]"


@pytest.mark.parametrize(("old", "new"), [("1", "true"), ("[false]", "[0]"), ("1", "1.0")])
def test_an_edit_tells_true_from_one(old, new):
    assert "".join(rewritten(f'{{"a":{old}}}', {"a": json.loads(new)}).split()) == f'{{"a":{new}}}'


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('echo "a\\\nb"', ["echo", "ab"]),
        (r'echo "a\.b\$"', ["echo", r"a\.b$"]),
        (r"echo $'it\'s'", ["echo", "it's"]),
        ("cat <<EOF\n\tEOF\ngit add .\nEOF\n", ["cat"]),
    ],
)
def test_words_are_split_as_the_shell_would(script, words):
    assert commands(script) == [words]


@pytest.mark.parametrize("script", ['sh -c "git add \\\n  -A"', r"bash -c $'cd x\ngit add -A'"])
def test_the_guard_sees_through_those_escapes(script):
    assert blanket_staging(script) == "git add -A"
