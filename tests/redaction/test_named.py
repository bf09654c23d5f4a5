"""Secrets that only their surroundings reveal, and harmless text that resembles them. The cases are in cases/."""

import html
import json
import random
import re

import casebook
import pytest
from casebook import KINDS

from afterlog.agents import fields
from afterlog.redaction.engine import Progress
from corpus import highlighted
from redacting import content, dotted, has_hyperscan, planted, record, redactor

CASES = [pytest.param(case, id=f"{kind}-{number}") for kind in KINDS for number, case in enumerate(casebook.read(kind))]
REDACTOR = redactor()


def redact(text):
    return REDACTOR.redact(text.encode(), Progress()).decode()


def as_read(text):
    return "".join(f"{number:6}→{row}\r\n" for number, row in enumerate(text.split("\n"), 1))


@pytest.mark.parametrize("case", CASES)
def test_the_whole_of_each_secret_is_masked_and_nothing_else(case):
    for seed in range(3):
        text, expected = casebook.draw(case, seed)
        assert dotted(redact(text)) == expected
        assert dotted(content(redact(record(text)))) == expected
        assert dotted(json.loads(content(redact(record(json.dumps({"out": text})))))["out"]) == expected
        if not text.startswith('{"'):
            assert dotted(content(redact(record(as_read(text))))) == as_read(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_line_at_a_time_gives_the_same_and_the_carry_holds_no_input(kind):
    known = set(
        "key body announcements tables inserts documents commands password secret maybe token weak literal setting "
        "loose netrc drawn wiki bar html tab spaces comma semicolon columns tuples labelled value header every encoded "
        "manifest undecided jwk edit result below here continuations cell argument operand looked_up wrapped "
        "setter evaluated declared listed flush expect stages ftp smtp reset dumped dots card digest "
        "begun bracketed column beside table getter method list held".split()
    )
    for case in casebook.read(kind):
        text, expected = casebook.draw(case, 0)
        out, carry = b"", ""
        for line in text.encode().splitlines(keepends=True):
            out += REDACTOR.redact(line, progress := Progress(carry=carry))
            carry = progress.carry
            assert set(re.findall(r"[^0-9 :|=-]+", carry)) <= known
        assert dotted(out.decode()) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_all_cases_in_a_row_are_masked_for_good_and_alike_by_both_engines(kind):
    texts = [casebook.draw(case, 0)[0] for case in casebook.read(kind)]
    whole = "\n".join(texts) + "\n" + "".join(map(record, texts))
    once = redact(whole)
    assert redact(once) == once
    if has_hyperscan():
        assert redactor("re2").redact(whole.encode(), Progress()).decode() == once


@pytest.mark.parametrize(
    ("form", "joint"),
    [
        ("export TOKEN='%s'", "'\"'\"'"),
        ("export TOKEN='%s'", "'\\''"),
        ("PASSWORD=%s", "\\ "),
        ("mysql -p%s shop", "\\ "),
        ("Server=db;Password=%s;Encrypt=true", " "),
        ("postgres://app:%s@db.test:5432/shop", "@k2x/"),
        ("postgres://app:%s@db.test:5432/shop", "<"),
        ("postgres://app:%s@db.test:5432/shop", "@k>"),
        ("log in with ann / Xk42%s", "*;"),
    ],
)
def test_no_tail_is_left_after_what_looks_like_the_end_of_a_value(form, joint):
    value = joint.join(casebook.draw("«pw»", seed)[0] for seed in range(2))
    assert dotted(content(redact(record(form % value)))) == form.replace("Xk42", "") % "•"


@pytest.mark.parametrize("form", ["API_TOKEN = '%s'", 'JWT_KEY="%s"', "define( 'NONCE_KEY',        '%s' );"])
def test_a_key_drawn_from_the_whole_keyboard_is_masked(form):
    value = casebook.draw("{alnum:3}]#{lower:2}{upper:2}|({alnum:6}<{digits:1}~{alnum:5}", 0)[0]
    assert dotted(content(redact(record(form % value)))) == form % "•"


@pytest.mark.parametrize("form", ["  password: %s", "password = %s", "spring.datasource.password=%s"])
def test_an_unquoted_password_with_brackets_and_no_digit_is_masked(form):
    for seed in range(20):
        value = casebook.draw("qZ{lower:1};x]{upper:1}K|j({lower:1}~V{upper:1}", seed)[0]
        assert dotted(content(redact(record(form % value)))) == form % "•"


def test_an_attribute_tells_of_one_on_the_row_above():
    text, expected = casebook.draw('<add value="«pw»"⏎     key="DbPassword" />', 0)
    assert dotted(content(redact(record(text)))) == expected


def test_a_call_into_a_package_is_no_password():
    line = record("    my $pwd = CPAN::anycwd();")
    assert redact(line) == line


def tool_call(command):
    return record([{"type": "tool_use", "name": "Bash", "input": {"command": command}}])


def tool_result(output):
    return record([{"type": "tool_result", "content": output}])


@pytest.mark.parametrize(
    ("command", "is_secret"),
    [("openssl rand -hex 20", True), ("echo $API_TOKEN", True), ("git rev-parse HEAD", False), ("pwgen > a", False)],
)
def test_what_a_command_printed_is_known_by_the_record_that_ran_it(command, is_secret):
    output = casebook.draw("«hex»", 0)[0]
    masked = redact(tool_call(command) + record("Running it.") + tool_result(output))
    assert (output not in masked) == is_secret


def test_a_command_is_forgotten_after_a_few_records():
    later = record("On to other things.") * 10 + tool_result(casebook.draw("«hex»", 0)[0])
    assert redact(tool_call("openssl rand -hex 20") + later).endswith(later)


@pytest.mark.parametrize("carry", ["field password", "block secret", "below token"])
def test_a_carry_from_an_earlier_release_is_harmless(carry):
    assert REDACTOR.redact(b"some words\n", progress := Progress(carry=carry)) == b"some words\n"
    assert progress.carry == ""


@pytest.mark.parametrize("sign", ["+", "-", "> "])
@pytest.mark.parametrize("case", casebook.read("tables"))
def test_a_table_is_read_in_a_diff_or_a_quotation(case, sign):
    text, expected = casebook.draw(sign + case.replace("⏎", f"⏎{sign}"), 0)
    masked = dotted(content(redact(record(text))))
    assert re.findall(r"\w+|•", masked) == re.findall(r"\w+|•", expected)


@pytest.mark.parametrize("form", ["--creds ann:%s", '-u "$USER:%s"', "--user=ann:%s", "-su ann:%s"])
def test_credentials_on_a_continued_row_of_any_program_are_masked(form):
    text, expected = casebook.draw("restcli \\⏎  " + form % "«pw»" + " orders", 0)
    assert dotted(content(redact(record(text)))) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_highlighting_for_a_web_page_changes_nothing(kind):
    for case in casebook.read(kind):
        text, expected = casebook.draw(case, 0)
        masked = dotted(content(redact(record(highlighted(text)))))
        assert html.unescape(re.sub("</?span.*?>", "", masked)) == expected


@pytest.mark.parametrize("spelled", ["0x{:02X}".format, str, lambda byte: str(byte - 128)])
def test_a_key_written_as_bytes_is_masked_through_all_its_rows(spelled):
    rows = [", ".join(map(spelled, random.Random(seed).randbytes(16))) for seed in range(2)]
    text = "byte[] aesKey = {\n  " + ",\n  ".join(rows) + "\n};"
    assert dotted(content(redact(record(text)))) == "byte[] aesKey = {\n  •\n};"
    assert dotted(content(redact(record(as_read(text))))) == as_read("byte[] aesKey = {\n  •\n};").replace("3→", "4→")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["mnemonic", "seedPhrase", "mnemonics", "words"])
def test_a_seed_phrase_in_an_array_is_masked_word_by_word(name, indent):
    def document(items):
        return json.dumps({"chain": "main", name: items}, indent=indent)

    phrase = [f"w{casebook.draw('{lower:5}', seed)[0]}" for seed in range(12)]
    expected = phrase if name.endswith("s") else ["•"] * 12
    assert json.loads(dotted(content(redact(record(document(phrase)))))) == json.loads(document(expected))
    assert indent or json.loads(dotted(redact(document(phrase)))) == json.loads(document(expected))


@pytest.mark.parametrize("name", fields.EDIT_PATH_NAMES)
def test_each_name_of_an_edits_path_is_cued(name):
    text, expected = planted(f'{{"{name.decode()}":"/app/.env","new_string":"«Blue7horse42»"}}\n')
    assert dotted(redact(text)) == expected
    elsewhere = text.replace(".env", "notes")
    assert redact(elsewhere) == elsewhere


@pytest.mark.parametrize(
    "case",
    [
        "| user | password |⏎|---|---|⏎| ann | «pw» |⏎⏎| job | commit |⏎|---|---|⏎| ci | 7a{hex:10} |",
        "user,password⏎ann,«pw»⏎⏎token,name⏎«key»,ci",
        "user,password⏎ann,«pw»⏎⏎user,password⏎bob,«run»",
        "user,password,role⏎ann,«pw»,x⏎⏎id,md5sum,token⏎1,x,«key»",
        "id,email,password⏎1,a@b.io,«pw»⏎⏎id,product,sku⏎1,Chair,AB12cd3456",
        "user,password,role⏎ann,«pw»,x⏎⏎id,sku⏎1,SKU48218",
        "user,password⏎ann,«pw»⏎⏎Thanks, John2024",
        "user⇥password⏎ann⇥«pw»⏎$ du -sh *⏎4.0K⇥backup2024",
    ],
)
def test_what_follows_a_table_is_read_on_its_own(case):
    text, expected = casebook.draw(case, 0)
    assert dotted(redact(text)) == expected == dotted(content(redact(record(text))))
