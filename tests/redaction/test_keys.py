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
    "   | {:64}+",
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
        f"It starts with `{HEADER}`, and the public one is:\nssh-ed25519 AAAA{fake('{alnum:64}')} ann@host\n",
        f'String pem = pkcs8Pem\n  .replace("{FOOTER}", "");\n',
        f"grep -l '{HEADER}' .\n" + "none\n" * 5 + f"{body()[0]}\n",
    ],
)
def test_what_stands_near_a_header_that_opens_no_key_stays(engine, text):
    assert redact(text, engine=engine) == text
    assert content(redact(record(text), engine=engine)) == text


@pytest.mark.parametrize("after", ["\nweb01\ndb02\n", "ubuntu@ip10Host2:~$ ls\n", "none\n" * 5 + body()[1] + "\n"])
def test_what_follows_a_key_that_is_cut_off_stays(after):
    out = redact(record(f"{HEADER}\n{body()[0]}\n{after}"))
    assert dotted(content(out)) == f"{HEADER}\n•\n{after}"


def test_narrow_rows_after_an_odd_one_are_found_from_the_footer():
    out = redact(record(f"{HEADER} # for tests\n{body()[0][:32]}\n{body()[1][:32]}\n{FOOTER}"))
    assert dotted(content(out)) == f"{HEADER} # for tests\n•\n•\n{FOOTER}"


def test_another_secret_below_a_header_leaves_nothing_for_a_second_pass():
    once = redact(f"{HEADER}\npassword={fake('Q7{alnum:8}')}!\nweb01\n")
    assert redact(once) == once
