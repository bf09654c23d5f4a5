"""Formats beyond each rule's own example: what stands beside them, what joins on, and what only resembles them."""

import base64
import json
import random
import textwrap

import pytest

from redacting import content, dotted, fake, planted, record, redact

DRAWN = "Qz{alnum:8}xKw{alnum:8}JvXq{alnum:8}zZj{alnum:4}"
SEED = "maple river candle orbit velvet tiger harbor pencil meadow copper lantern walnut"


def card(seed):
    digits = [4, *random.Random(seed).sample(range(10), 10), 1, 7, 3, 9]
    total = sum(sum(divmod(digit * (2 - place % 2), 10)) for place, digit in enumerate(digits))
    return "".join(map(str, [*digits, -total % 10]))


def assert_masked(template):
    text, expected = planted(template)
    assert dotted(content(redact(record(text)))) == expected
    escaped = record(text).replace("/", "\\/")
    assert dotted(content(redact(escaped))) == expected


@pytest.mark.parametrize(
    "template",
    [
        f"«AKIA{{base32:16}}»,«{DRAWN}»",
        f"«{DRAWN}»\n«AKIA{{base32:16}}»",
        f"s3.connect('«AKIA{{base32:16}}»', '«{DRAWN}»') at commit {{hex:40}}",
        "Client('AC{hex:32}', '«{hex:32}»')",
    ],
)
def test_the_secret_half_beside_a_public_id_is_masked(template):
    assert_masked(template)


@pytest.mark.parametrize(
    "template",
    [
        "https://api.telegram.org/bot«{digits:10}:AAH{alnum:32}»/getMe",
        "https://hooks.slack.com/services/T0123456789/B0123456789/«{alnum:24}»",
        "https://mainnet.infura.io/v3/«{hex:32}»",
        "https://discord.com/api/webhooks/123456789012345678/«{alnum:68}»",
        "https://example.com/1/«1//0{alnum:60}»",
    ],
)
def test_a_token_in_a_url_is_masked_also_behind_escaped_slashes(template):
    assert_masked(template)


@pytest.mark.parametrize(
    "template",
    [
        "«eyJhbGci{alnum:20}.eyJzdWIi{alnum:20}.{alnum:43}.{hex:64}»",
        "«ghp_{alnum:36}-v2-{hex:16}».",
        "«ghp_{alnum:36}».json",
    ],
)
def test_drawn_parts_that_are_joined_to_a_token_go_with_it(template):
    assert_masked(template)


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "AKIA" + "X" * 16,
        "sk-ant-api03-" + "a" * 93 + "AA",
        "xoxb-" + "0" * 12 + "-" + "0" * 12 + "-" + "x" * 24,
        "glpat-" + "your-personal-access-token-here",
    ],
)
def test_a_placeholder_stays(text):
    assert redact(record(f"use {text} there")) == record(f"use {text} there")


def test_a_digest_that_begins_like_a_token_stays():
    line = record(fake(f"lib/a.py,sha256=abt_{DRAWN},120"))
    assert redact(line) == line


def test_a_token_that_holds_a_run_is_no_placeholder():
    assert_masked("«ghp_" + "x" * 10 + "{alnum:26}»")


@pytest.mark.parametrize("glue", [" ", ", ", "\n", '", "'])
@pytest.mark.parametrize("lead", ["my seed phrase is ", "here are my 12 words: ", "Recovery phrase:\n", 'MNEMONIC="'])
def test_a_seed_phrase_is_masked_whole(lead, glue):
    out = content(redact(record(lead + glue.join(SEED.split()) + '" and the rest')))
    assert out.endswith("and the rest")
    assert not any(word in out for word in SEED.split())


@pytest.mark.parametrize(
    "form",
    [
        'const mnemonic = "{} " +\n  "{}";',
        'MNEMONIC="{} \\\n{}"',
        'WALLET="{} {}"',
        'echo "{} {}" | gaiad keys add validator --recover',
        'keyring.addFromUri("{} {}")',
    ],
)
def test_a_seed_phrase_is_masked_in_code_that_splits_it_or_takes_it(form):
    words = SEED.split()
    out = content(redact(record(form.format(" ".join(words[:7]), " ".join(words[7:])))))
    assert dotted(out) == form[: form.index("{")] + "•" + form[form.rindex("}") + 1 :]


@pytest.mark.parametrize("form", ["«{}» exp 12/28 cvv 123", "primaryAccountNumber=«{}»", "card:\n  number: «{}»"])
def test_a_card_number_is_told_by_its_code_its_formal_name_or_its_parent(form):
    assert_masked(form.format(card(1)))


def test_a_numbered_seed_phrase_is_masked():
    rows = "\n".join(f"{number}. {word}" for number, word in enumerate(SEED.split(), 1))
    assert dotted(content(redact(record(f"seed words\n{rows}\n")))) == "seed words\n1. •\n"


def test_the_sample_seed_phrase_of_tools_stays():
    line = record("the mnemonic, " + "test " * 11 + "junk")
    assert redact(line) == line


@pytest.mark.parametrize("seed", range(3))
def test_a_card_number_is_masked_only_beside_a_telling_name(seed):
    number = card(seed)
    spaced = " ".join(textwrap.wrap(number, 4))
    assert_masked(f"my Visa is «{spaced}», thanks")
    assert_masked(f"name,card_number,expires\nann,«{number}»,04/29\nbob,«{card(seed + 9)}»,05/30")
    for line in (record(f"order {number}"), record(f"card height 0.{number}")):
        assert redact(line) == line


@pytest.mark.parametrize(("name", "value"), [("cardNumber", card(1)), ("pan", int(card(2))), ("mnemonic", SEED)])
def test_a_members_name_tells_of_a_card_or_a_phrase(name, value):
    assert json.loads(dotted(redact(json.dumps({name: value, "kept": 1})))) == {name: "•", "kept": 1}


@pytest.mark.parametrize("width", [48, 64, 70, 76, 80])
@pytest.mark.parametrize("margin", ["", "    ", "\t", "+", "-  ", "> ", "{:6}\t", "{:6}→  "])
def test_wrapped_base64_is_masked_to_its_last_row(width, margin):
    settings = fake("APP_NAME=shop\nAPP_URL=https://shop.test\nLOG_LEVEL=warning\nGITHUB=ghp_{alnum:36}\nPORT=80800\n")
    rows = textwrap.wrap(base64.b64encode(settings.encode()).decode(), width)
    text = "\n".join(margin.format(number) + row for number, row in enumerate(rows, 1))
    assert dotted(content(redact(record(f"{text}\nkind: Map")))) == f"{margin.format(1)}•\nkind: Map"
