"""Where secrets hide from other redactors, and what those corrupt. Each case was once a public bug report."""

import base64
import json
import random
from urllib.parse import quote

import pytest

from afterlog.redaction.engine import Progress
from afterlog.redaction.policy import Value
from redacting import content, dotted, fake, planted, record, redact, redactor

TOKEN = fake("ghp_{alnum:36}")
KEY_ID = fake("AKIA{base32:16}")
BODY = [fake("{base64:64}", seed) for seed in range(4)]
HEADER, FOOTER = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


def b64(data):
    return base64.b64encode(data).decode()


def blob(start=b""):
    rng = random.Random(1)
    return b64((start + rng.randbytes(90))[:90]) + f"+{KEY_ID}/AA" + b64(rng.randbytes(90))


def test_an_escaped_quote_after_a_token_stays():
    text, expected = planted('curl -H "Authorization: Bearer «{alnum:40}»" https://example.com/v1')
    assert dotted(redact(record(text))) == record(expected).replace("\\u2022", "•")


@pytest.mark.parametrize("value", ['{"a":1,"b":"c"}', '[1,"two"]', "12345678901234", "null"])
@pytest.mark.parametrize("name", ["cookie", "authorization", "api_key"])
def test_a_member_that_is_no_string_keeps_its_siblings(name, value):
    line = f'{{"{name}":{value},"next":"kept"}}\n'
    assert redact(line) == line


def test_no_match_crosses_the_edge_of_a_string():
    line = json.dumps({"a": HEADER, "kept": "between", "b": FOOTER}) + "\n"
    assert redact(line) == line


def test_a_numeric_password_becomes_a_string_at_any_depth():
    inner = '{"password":%s,"input_tokens":12345678}' % fake("9{digits:7}")  # noqa: UP031
    expected = {"password": "[REDACTED:password]", "input_tokens": 12345678}
    assert json.loads(redact(inner)) == expected
    assert json.loads(content(redact(record(inner)))) == expected


@pytest.mark.parametrize("gap", ["\n", "\t", "\r", "\r\n", "\x1b[1;32m", "\n-", "\n+"])
def test_a_token_is_found_right_after_an_escape(gap):
    assert dotted(content(redact(record(f"word{gap}{TOKEN}")))) == f"word{gap}•"


def test_a_token_is_found_with_greps_colour_in_its_middle():
    text = f"a \x1b[01;31m\x1b[K{TOKEN[:4]}\x1b[m\x1b[K{TOKEN[4:]} b"
    assert dotted(content(redact(record(text)))) == "a \x1b[01;31m\x1b[K• b"


def test_utf16_that_a_tool_printed_as_bytes_is_read():
    assert TOKEN[8:20] not in redact(record("\0".join(f"a {TOKEN} b"))).replace("\\u0000", "")


@pytest.mark.parametrize("depth", [1, 2, 3, 6])
def test_json_in_a_string_is_masked_and_still_parses(depth):
    text = json.dumps({"api_key": fake("{hex:32}"), "kept": 1})
    for _ in range(depth):
        text = json.dumps({"out": text})
    value = json.loads(redact(text))
    for _ in range(depth):
        value = json.loads(value["out"])
    assert value == {"api_key": "[REDACTED:secret-assignment]", "kept": 1}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([HEADER, *BODY, "Zm9vYg==", FOOTER, "after"], [HEADER, *"•••••", FOOTER, "after"]),
        ([HEADER, *BODY, "after"], [HEADER, *"••••", "after"]),
        ([f"{n:4}\t{row}" for n, row in enumerate([HEADER, *BODY[:2]])], [f"   0\t{HEADER}", "   1\t•", "   2\t•"]),
        ([HEADER, "Proc-Type: 4,ENCRYPTED", "", *BODY[:2]], [HEADER, "Proc-Type: 4,ENCRYPTED", "", *"••"]),
        ([f'  "{row}\\n" +' for row in (HEADER, *BODY[:2])], [f'  "{row}\\n" +' for row in (HEADER, *"••")]),
        ([" ".join([HEADER, *BODY, FOOTER])], [f"{HEADER} • {FOOTER}"]),
        ([HEADER, "    return parse_private_key_material(stream)"],) * 2,
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_private_keys_body_is_masked_and_nothing_else(rows, expected, newline):
    text, masked = newline.join(rows) + newline, newline.join(expected) + newline
    assert dotted(redact(text)) == masked
    assert dotted(content(redact(record(text)))) == masked


def test_the_rows_below_a_masked_header_are_masked_too():
    text = "\n".join([HEADER, *BODY, FOOTER])
    assert dotted(redact(text, values=[Value(HEADER.encode())])) == "\n".join([*"•••••", FOOTER])


def openssh_key(seed):
    fields = [b"none", b"none", b""]
    start = b"openssh-key-v1\0" + b"".join(len(field).to_bytes(4) + field for field in fields) + (1).to_bytes(4)
    digits = b64(start + b"\0\0\0\x33\0\0\0\x0bssh-ed25519\0\0\0\x20" + random.Random(seed).randbytes(190))
    rows = [digits[start : start + 70] for start in range(0, len(digits), 70)]
    return "\n".join([HEADER, *rows, FOOTER]).replace("RSA", "OPENSSH")


@pytest.mark.parametrize("form", [record, "{}\n".format], ids=["in a string", "as a file"])
def test_openssh_keys_are_told_apart_though_their_first_rows_are_the_same(form):
    progress, text = Progress(), "".join(form(openssh_key(seed)) for seed in (1, 2, 1))
    masked = redactor().redact(text.encode(), progress).decode()
    assert [finding["count"] for finding in progress.findings()] == [2, 1]
    assert not any(row in masked for seed in (1, 2) for row in openssh_key(seed).split("\n")[1:-1])


def test_to_allow_one_openssh_key_allows_no_other():
    allowed = {openssh_key(1).split("\n")[2].encode()}
    first, second = redact(record(openssh_key(1)) + record(openssh_key(2)), allowed=allowed).splitlines()
    assert content(first) == openssh_key(1)
    assert set(dotted(content(second)).split("\n")[1:-1]) == {"•"}


def test_a_key_whose_header_was_cut_off_is_masked_within_a_string():
    assert dotted(content(redact(record("\n".join(["tail:", *BODY, FOOTER]))))) == f"tail:\n•\n•\n•\n•\n{FOOTER}"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_key_is_followed_through_the_strings_of_a_patch(indent):
    text = json.dumps({"lines": [f"+{row}" for row in (HEADER, *BODY, FOOTER)], "kept": BODY[0][:40]}, indent=indent)
    patch = json.loads(dotted(redact(text)))
    assert [row.lstrip("+") for row in patch["lines"]] == [HEADER, *"••••", FOOTER]
    assert patch["kept"] == BODY[0][:40]


@pytest.mark.parametrize(
    "block",
    [
        {"type": "thinking", "signature": blob()},
        {"type": "thinking", "thinkingSignature": blob()},
        {"type": "redacted_thinking", "data": blob()},
        {"type": "image", "source": {"type": "base64", "data": blob(b"\x89PNG\r\n\x1a\n")}},
        {"type": "input_image", "image_url": "data:image/jpeg;base64," + blob(b"\xff\xd8\xff")},
        {"uuid": "7f3c2a10-5b1e-4c7d-a1fc-0123456789ab", "id": fake("toolu_01{alnum:22}")},
    ],
)
def test_signatures_images_and_ids_stay_whole(block):
    assert redact(record([block])) == record([block])


@pytest.mark.parametrize(
    "block",
    [
        {"type": "tool_use", "input": {"signature": blob()}},
        {"type": "tool_use", "input": {"nested": [{"data": blob(b"\x89PNG\r\n\x1a\n")}]}},
        {"type": "thinking", "signature": f"see {KEY_ID}"},
        {"type": "image", "source": {"type": "base64", "data": blob()}},
        {"uuid": KEY_ID},
        {KEY_ID: "as a member's name"},
    ],
)
def test_a_name_alone_earns_no_exemption(block):
    assert KEY_ID not in redact(record([block]))


def test_text_cannot_hide_a_secret_by_dressing_it_as_a_marker():
    assert TOKEN not in redact(record(f"[REDACTED:{TOKEN}]"))


@pytest.mark.parametrize("lead", ["", "a", "ab", "é ", "\x01\x02 "])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_a_token_under_base64_takes_its_blob_with_it(lead, encode):
    encoded = encode(f"{lead} some words come first, and then there is {TOKEN} too".encode()).decode().strip()
    assert dotted(content(redact(record(f"echo {encoded} | base64 -d")))) == "echo • | base64 -d"


def test_base64_with_no_secret_in_it_is_left():
    line = record(b64(b"an ordinary sentence, which someone has encoded for transport"))
    assert redact(line) == line


@pytest.mark.parametrize("times", [1, 2])
def test_secrets_under_percent_encoding_are_found(times):
    text, expected = planted("postgres://app:«{alnum:14}»@db/shop «ghp_{alnum:36}» end")
    for _ in range(times):
        text, expected = quote(text, safe=""), quote(expected, safe="•").replace("%E2%80%A2", "•")
    assert dotted(redact(text)) == expected


def test_a_url_with_escaped_slashes_is_read():
    text, expected = planted('{"url":"postgres:\\/\\/app:«{alnum:14}»@db\\/shop"}')
    assert dotted(redact(text)) == expected


@pytest.mark.parametrize(
    "around",
    [
        b'{"a":"\\ud83d %s"}\n',
        '{"a":"\u2028\u2029\x85 %s"}\n'.encode(),
        b'\0\0\0{"a":"%s"}\0\0\n',
        b'{"a":"cut of{"b":"x\\n%s"}\n',
        b'{"a":1}{"b":"%s"}\n',
        b'\xef\xbb\xbf{"a":"%s"}\r\n',
        b'{"a":"\xff\xfe caf\xe9 %s"}\n',
        b'{"a":"\\q \\u12 %s"}',
        b"[" * 100_000 + b'"%s"' + b"]" * 100_000,
    ],
    ids=range(9),
)
def test_odd_bytes_are_kept_and_do_not_shield_a_token(around):
    marker = redact(TOKEN).encode()
    assert marker.startswith(b"[REDACTED:github")
    assert redact(around % TOKEN.encode()) == around % marker


def test_a_giant_line_is_scanned_to_its_end():
    filler = "a" * 3_000_000
    assert dotted(redact(record(f"{filler} {TOKEN}"))) == record(f"{filler} •").replace("\\u2022", "•")
