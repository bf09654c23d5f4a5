"""No row of a private key is left, however its rows are joined or framed, and whatever comes before its body."""

import base64
import json
import random

import pytest

from redacting import ENGINES, content, dotted, fake, record, redact

HEADER, FOOTER = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
PREAMBLES = {
    "none": [],
    "encrypted": ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC," + fake("{hex:32}").upper(), ""],
    "pgp": ["Version: GnuPG v2", "Comment: https://example.com/x", ""],
    "ssh2": ["Subject: ann", 'Comment: "2048-bit rsa, ann@host"'],
}
JOINS = ["\n", "\r\n", "\r\r\n", "\r", "\n\n", " ", "", "\t", "|", ",", "_", "\\n", "%0A", "&#xA;", "<br/>\n", "^M\n"]
FRAMES = [
    "    {}",
    "a/key.pem:{}",
    '  "{}\\n" +',
    'builder.append("{}\\n");',
    'echo "{}" >> key.pem',
    "'{}' . PHP_EOL .",
    "; {}",
    "│ {:64} │",
    "2026-01-01T10:00:00Z INFO app: {}",
    "<div>{}</div>",
]
FORMS = {
    **{repr(join): join.join for join in JOINS},
    **{frame: lambda rows, frame=frame: "\n".join(map(frame.format, rows)) for frame in FRAMES},
    "array": json.dumps,
    "array of rows": lambda rows: json.dumps(rows, indent=1),
    "cut": lambda rows: "\n".join([*rows[:-4], "... [12 lines truncated] ...", *rows[-4:]]),
}


def body():
    rng = random.Random(1)
    return [base64.b64encode(rng.randbytes(size)).decode() for size in (48, 48, 48, 48, 48, 11)]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("preamble", PREAMBLES.values(), ids=PREAMBLES)
def test_no_row_is_left(preamble, form):
    text = form([HEADER, *preamble, *body(), FOOTER]) + "\nthe end\n"
    plain, in_record = redact(text), redact(record(text))
    assert (redact(plain), redact(in_record)) == (plain, in_record)
    for out in (plain, content(in_record)):
        assert [row for row in body() if row[2:10] in out or row[-10:-2] in out] == []
        assert HEADER in out and out.endswith("\nthe end\n")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "text",
    [
        f'if "{HEADER}" in text:\n    commit = "{fake("{hex:40}")}"\n    return parsePrivateKeyMaterial(text)\n',
        f"The file begins with {HEADER} and lies in /usr/local/share/applications/example/Resources/keys\n",
        f"grep -l '{HEADER}' .\n" + "none\n" * 7 + f"h1:{fake('{base64:43}')}=\n",
    ],
)
def test_what_stands_near_a_header_that_opens_no_key_stays(engine, text):
    assert redact(text, engine=engine) == text
    assert content(redact(record(text), engine=engine)) == text


def test_the_search_ends_soon_after_a_key_that_is_cut_off():
    after = f"one\ntwo\nthree\n{fake('{base64:43}')}=\n"
    assert dotted(redact(f"{HEADER}\n{body()[0]}\n{after}")) == f"{HEADER}\n•\n{after}"
