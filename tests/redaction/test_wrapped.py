"""Base64 that is wrapped across lines of plain text."""

import base64
import textwrap

import pytest

from afterlog.redaction.engine import Progress
from redacting import content, dotted, fake, record, redact, redactor

SECRETS = [
    ("DB_PASSWORD=", "{upper:1}{digits:1}{alnum:18}"),
    ('  "api_token": "', "{hex:64}"),
    ("url = postgres://app:", "{upper:1}{digits:1}{alnum:18}"),
    ("use ghp_", "{alnum:36}"),
    ("use xoxb-", "{digits:12}-{digits:13}-{alnum:24}"),
    ("use sk-ant-api03-", "{alnum:93}AA"),
]
ENDINGS = {'  "api_token": "': '"', "url = postgres://app:": "@db.internal/shop"}
PROSE = "The quick brown fox jumps over the lazy dog, and then it rests for a while. " * 3


def rows_of(text, width):
    return textwrap.wrap(base64.b64encode(text.encode()).decode(), width)


def readable(output):
    rows = [row.split()[-1].removeprefix("a.txt-7-") for row in output.splitlines()]
    return "".join("•" if "[" in row else base64.b64decode(row[len(row) % 4 :]).decode() for row in rows)


@pytest.mark.parametrize(("lead", "shape"), SECRETS)
@pytest.mark.parametrize(
    ("width", "margin", "newline"),
    [(76, "", "\n"), (64, "    ", "\r\n"), (76, "+", "\n"), (60, "    12\t", "\n"), (64, "a.txt-7-", "\n")],
)
def test_no_piece_of_a_secret_is_left_wherever_a_row_ends(lead, shape, width, margin, newline):
    secret = fake(shape)
    for offset in range(60, 120):
        text = f"{PROSE[:offset]}\n{lead}{secret}{ENDINGS.get(lead, '')}\n{PROSE}"
        output = redact("".join(margin + row + newline for row in rows_of(text, width)))
        shown = readable(output)
        assert not any(secret[start : start + 6] in shown for start in range(len(secret) - 5)), offset
        assert shown.startswith(PROSE[:12]) and shown.endswith(PROSE[-60:])
        assert redact(output) == output


def test_a_short_last_row_is_masked_and_the_line_after_it_is_not():
    rows = rows_of(f"{PROSE[:85]}\nDB_PASSWORD={fake('{upper:1}{digits:1}{alnum:18}')}\n", 76)
    assert len(rows[-1]) < 12
    output = redact("\n".join([*rows, "done", ""]))
    assert output.splitlines() == [rows[0], "[REDACTED:password]", "[REDACTED:password]", "done"]


def test_a_text_with_no_secret_stays():
    text = "\n".join([*rows_of(PROSE * 5, 76), ""])
    assert redact(text) == text


def test_the_whole_value_is_one_finding_however_the_lines_arrive():
    token, alone, straddling = fake("ghp_{alnum:36}"), Progress(), Progress()
    redactor().redact(f"{token}\n".encode(), alone)
    lines = [f"{row}\n".encode() for row in rows_of(f"{PROSE[:100]} {token}\n{PROSE}", 76)]
    one_by_one = redactor()
    assert b"".join(one_by_one.redact(line, straddling) for line in lines) == redact(b"".join(lines))
    assert [each["fingerprint"] for each in straddling.findings()] == [alone.findings()[0]["fingerprint"]]


@pytest.mark.parametrize("width", [64, 76])
@pytest.mark.parametrize("kind", ["", "RSA ", "EC ", "ENCRYPTED "])
@pytest.mark.parametrize("offset", range(0, 57, 4))
def test_no_piece_of_a_private_key_is_left(width, kind, offset):
    body = [fake("{base64:64}", seed) for seed in range(6)] + [fake("{base64:11}=")]
    pem = "\n".join([PROSE[:offset], f"-----BEGIN {kind}PRIVATE KEY-----", *body, f"-----END {kind}PRIVATE KEY-----"])
    shown = readable(redact("".join(f"    {row}\n" for row in rows_of(f"{pem}\n{PROSE}", width))))
    assert not any(row[start : start + 8] in shown for row in body for start in range(len(row) - 7))
    assert shown.endswith(PROSE[-60:])


def test_a_name_that_begins_like_a_token_stays_wherever_a_row_ends():
    for offset in range(57):
        text = "\n".join([*rows_of(f"{PROSE[: 60 + offset]}\ncheck_arguments(test_directory)\n{PROSE}", 76), ""])
        assert redact(text) == text


@pytest.mark.parametrize("join", [" ", "\n\n", "\\\n  ", '" +\n    "', " │\n│ "])
def test_rows_within_one_string_are_read_together_however_they_are_joined(join):
    rows = rows_of(f"{PROSE}\nDB_PASSWORD={fake('Q7{alnum:18}')}\n{PROSE}", 64)
    assert dotted(content(redact(record(f'data = "{join.join(rows)}" failed')))) == 'data = "•" failed'


def test_a_word_after_a_blob_of_a_rows_width_stays():
    (row,) = rows_of(f"DB_PASSWORD={fake('Q7{alnum:34}')}", 64)
    assert dotted(redact(f"decoding {row} failed")) == "decoding • failed"
