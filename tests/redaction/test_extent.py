"""A secret is masked from its first byte to its last, each time that it occurs."""

import json
import re

import pytest

from afterlog.redaction.policy import Pattern, Value
from redacting import content, dotted, fake, planted, record, redact

TOKEN = fake("ghp_{alnum:36}")
HEADER, FOOTER = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))


def assert_masked(text, expected, **policy):
    assert dotted(redact(text, **policy)) == expected
    assert dotted(content(redact(record(text), **policy))) == expected


def test_a_token_that_is_longer_than_its_format_says_leaves_no_tail():
    assert_masked(*planted("see «ghp_{alnum:36}_{alnum:20}» and «AIza{alnum:35}_{alnum:9}» here"))


def test_many_tokens_on_a_line_are_all_masked():
    """More than the rounds in which a line is scanned again."""
    assert_masked(*planted(" and ".join(["«ghp_{alnum:36}»"] * 20)))


def test_a_known_value_is_masked_each_time():
    value = fake("{lower:16}")
    assert_masked(" and ".join([value] * 20), " and ".join("•" * 20), values=[Value(value.encode())])


@pytest.mark.parametrize(
    ("regex", "expected"),
    [(r"see ghp_.{4}", "• and more"), (r"ghp_.{40}", "see • more"), (re.escape(TOKEN[10:20]), "see • and more")],
    ids=["over its head", "past its tail", "within it"],
)
def test_findings_that_overlap_are_masked_as_one(regex, expected):
    assert_masked(f"see {TOKEN} and more", expected, patterns=[Pattern("acme", regex)])


def test_a_keys_short_last_row_is_masked_though_it_has_no_padding():
    assert_masked(*planted(f"{HEADER}\n«{{base64:64}}»\n«{{base64:64}}»\n«x7Q{{alnum:9}}»\n{FOOTER}\n"))


def test_a_token_with_a_nul_after_each_byte_is_masked_whole():
    assert dotted(content(redact(record("\0".join(f"a {TOKEN} b"))))).replace("\0", "") == "a • b"


@pytest.mark.parametrize("width", [7, 17, 40])
def test_a_token_that_wraps_on_a_screen_leaves_no_character(width):
    text = f"see {TOKEN} ok"
    rows = [[{"text": text[at : at + width], "bold": False}] for at in range(0, len(text), width)]
    redacted = json.loads(redact(json.dumps({"resultDisplay": rows})))
    shown = dotted("".join(row[0]["text"] for row in redacted["resultDisplay"]))
    assert re.fullmatch("see •+ ok", shown)


def test_a_token_that_shows_only_once_its_neighbour_is_masked_is_masked_too():
    value = fake("{lower:16}")
    assert_masked(f"see {value}{fake('gsk_{alnum:52}')} ok", "see •• ok", values=[Value(value.encode())])
