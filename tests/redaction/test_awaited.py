"""Formats whose public id or telling name stands on an earlier line of plain text."""

import pytest

from afterlog.redaction.engine import Progress
from redacting import content, dotted, fake, record, redact, redactor

PHRASE = "crater lizard absorb copper olive tomato elbow anchor bronze noodle ivory canyon"


def card(number):
    """With its check digit."""
    digits = f"5111496{number:08}"
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return f"{digits}{-total % 10}"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("Write down your recovery phrase:\n\n%s\n", PHRASE),
        ('const wallet = Wallet.fromPhrase(\n  "%s"\n);\n', PHRASE),
        ("order,cc_number,amount\n1042,%s,59.00\n", card(24085839)),
        ("name,pan,expiry\nLee,%s,0429\n", card(24085839)),
        ("卡号：%s\n", card(24085839)),
        ("| Card | Expiry |\n|---|---|\n| %s | 04/29 |\n", card(24085839)),
        (fake('{\n  "id": "Iv1.{hex:16}",\n  "name": "shop",\n  "other": "%s"\n}\n'), fake("{hex:40}")),
    ],
    ids=["phrase", "argument", "card", "pan", "chinese", "cell", "pair"],
)
def test_a_secret_below_what_tells_of_it_is_masked(form, secret, newline):
    form = form.replace("\n", newline)
    assert dotted(redact(form % secret)) == form % "•"


def test_the_secret_half_is_masked_below_an_id_that_is_masked_itself():
    text = fake('new Pair(\n    "AKIA{base32:16}",\n    "Qx{base64:38}");\n')
    assert dotted(redact(text)) == 'new Pair(\n    "•",\n    "•");\n'


def test_a_column_of_cards_is_masked_to_its_end():
    rows = "".join(f"{number},{card(24085839 + number * 7919)},59.00\n" for number in range(200))
    text = f"order,cc_number,amount\n{rows}"
    expected = "order,cc_number,amount\n" + "".join(f"{number},•,59.00\n" for number in range(200))
    assert dotted(redact(text)) == dotted(content(redact(record(text)))) == expected

    using, progress = redactor(), Progress()
    by_line = b"".join(using.redact(line, progress) for line in text.encode().splitlines(keepends=True))
    assert dotted(by_line.decode()) == expected


@pytest.mark.parametrize("between", ["one\ntwo\nthree\n", record("hello")], ids=["lines", "record"])
def test_what_comes_much_later_is_left(between):
    text = f"cc_number\n{between}{card(24085839)}\n"
    assert redact(text) == text


def test_a_digest_does_not_vouch_for_the_next():
    digests = [fake("{hex:39}") + str(number) for number in range(6)]
    output = redact(fake("Iv1.{hex:16}\n") + "\n".join(digests) + "\n")
    assert dotted(output).split()[1:] == ["•", "•", "•", *digests[3:]]
