"""Secrets that run through the rows and cells of a screen."""

import json
import random

import pytest

from afterlog.redaction.engine import Progress
from afterlog.redaction.policy import Value
from redacting import dotted, fake, redact, redactor


def screen(text, width, rng=None):
    """With rng, each row changes its colour somewhere."""
    rows = [line[at : at + width].ljust(width) for line in text.split("\n") for at in range(0, len(line) or 1, width)]
    cuts = [rng.randrange(width) if rng else 0 for _ in rows]
    cells = ([row[:cut], row[cut:]] for row, cut in zip(rows, cuts, strict=True))
    return [[{"text": cell, "bold": False, "fg": ""} for cell in row if cell] for row in cells]


def line(rows, **options):
    return json.dumps({"resultDisplay": rows}, **{"separators": (",", ":")} | options) + "\n"


def shown(redacted):
    return "".join(cell["text"] for row in json.loads(redacted)["resultDisplay"] for cell in row)


@pytest.mark.parametrize("width", [17, 40, 64, 71, 200])
@pytest.mark.parametrize("options", [{}, {"separators": (", ", ": "), "ensure_ascii": False}])
@pytest.mark.parametrize("is_coloured", [False, True])
def test_no_piece_of_a_secret_is_left(width, options, is_coloured):
    token, known, password = fake("sk-ant-api03-{alnum:93}AA"), fake("{lower:30}"), fake("{alnum:24}")
    body = [fake("{alnum:64}", row) for row in range(6)]
    key = "\n".join([f"-----BEGIN {'PRIVATE'} KEY-----", *body, f"-----END {'PRIVATE'} KEY-----"])
    text = f'café "x" {token} ok\nsee {known} ok\nexport DB_PASSWORD={password} ok\n{key}\n\nthe end'
    values = [Value(known.encode())]
    redacted = redact(
        line(screen(text, width, random.Random(width) if is_coloured else None), **options), values=values
    )
    pieces = {secret[at : at + 5] for secret in (token[13:], known, password, *body) for at in range(len(secret) - 4)}
    assert not [piece for piece in pieces if piece in dotted(shown(redacted))]
    assert 'café "x" ' in dotted(shown(redacted)) and "the end" in shown(redacted)
    assert redact(redacted, values=values) == redacted


def test_a_wrapped_token_is_one_finding_with_the_whole_value_s_fingerprint():
    token, plain, wrapped = fake("sk-ant-api03-{alnum:93}AA"), Progress(), Progress()
    redactor().redact(token.encode(), plain)
    redactor().redact(line(screen(token, 71)).encode(), wrapped)
    assert wrapped.findings() == plain.findings() != []


def test_an_ordinary_screen_is_left():
    text = line(screen("total 8\n-rw-r--r-- 1 alice alice 1024 Dec 25 09:11 a rather long name of a file.txt", 30))
    assert redact(text) == text
