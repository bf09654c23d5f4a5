"""A record that is let through on a look at its passages comes out as it would from a full scan."""

import base64
import json

import casebook
import pytest

from afterlog.agents import fields
from afterlog.redaction.engine import Progress
from afterlog.redaction.passages import Passages
from afterlog.redaction.policy import Policy, Value
from afterlog.redaction.scanner import Scanner
from redacting import CATALOG, dotted, fake, has_hyperscan, record, redact, redactor, triggers

pytestmark = pytest.mark.skipif(not has_hyperscan(), reason="only hyperscan says where a trigger is")

FILLER = "total = count + 1\n" * 40
ALARM = "password = request.form.get('password')\n"
VALUE = fake("qz{alnum:6}{digits:4}")
ENCODED = base64.b64encode(f"DB_PASSWORD={VALUE}".encode()).decode()
WORD = fake("{lower:6}")


def numbered(text):
    return "".join(f"{number:6}\t{row}\n" for number, row in enumerate(text.split("\n"), 95))


SETTINGS = {
    "alone": record,
    "first": lambda text: record(f"{text}\n{FILLER}"),
    "last": lambda text: record(f"{FILLER}{text}"),
    "numbered": lambda text: record(numbered(f"{FILLER}{text}\n{FILLER}")),
    "nested": lambda text: record(json.dumps({"out": f"{FILLER}{text}\n{FILLER}"})),
    "notebook": lambda text: record(json.dumps({"source": f"{FILLER}{text}\n{FILLER}".split("\n")}, indent=1)),
    "escaped": lambda text: record(FILLER + text.replace("\\", "\\\\").replace('"', '\\"') + f"\n{FILLER}"),
    "patch": lambda text: json.dumps({"lines": [f"+ {row}" for row in f"x\n{text}\ny".split("\n")]}) + "\n",
}


def is_let_through(line):
    fast, block = triggers("hyperscan"), line.encode()
    hits = fast.lines(block)
    assert hits == {0}, "no trigger"
    return Passages(CATALOG, fast, Scanner(CATALOG, fast, Policy(fields)), fields).false_alarms(block, hits) == {0}


def texts(kind):
    if kind == "examples":
        return [fake(rule["example"]) for rule in CATALOG.rules if "example" in rule]
    return [casebook.draw(case, 0)[0] for case in casebook.read(kind)]


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.parametrize("kind", [*casebook.KINDS, "examples"])
def test_each_case_is_masked_as_by_a_full_scan(kind, setting, monkeypatch):
    def outcomes():
        using = redactor()
        return [(using.redact(line, progress := Progress()), progress.carry) for line in lines]

    lines = [setting(text).encode() for text in texts(kind)]
    with_passages = outcomes()
    monkeypatch.setattr(Passages, "false_alarms", lambda *_: set())
    assert with_passages == outcomes()


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.parametrize(
    "code", [ALARM, "if s.CondensedTranscriptLines > 0 and more:", "x = y  # Authorization: something_or_other()"]
)
def test_code_that_only_looks_suspect_is_let_through(setting, code):
    assert is_let_through(setting(f"{code} # as is usual"))


@pytest.mark.parametrize(
    "members",
    [
        {"api_key": VALUE + fake("{alnum:300}")},
        {"senha": VALUE},
        {"a minha senha de acesso": VALUE},
        {"name": "senha", "value": VALUE},
        {"argv": ["tool", "--senha", VALUE]},
        {"out": f"senha = pedido.senha\n{FILLER * 2}minhasenha = '{VALUE}'"},
        {"out": f'{FILLER}"password" "{VALUE}"\n{FILLER}'},
        {"out": f"{FILLER}key for bigmodel\n{fake('{hex:32}')}.{VALUE}Ab3x\n{FILLER}"},
        {"mnemonic": f"{WORD} river candle orbit velvet tiger harbor pencil meadow copper lantern walnut"},
        {"out": f"echo {ENCODED} | base64 -d\n{FILLER}"},
        {"out": ENCODED, "more": "x " * 300},
        {"out": json.dumps({"value": VALUE, "description": "word " * 150, "sensitive": True}, indent=2)},
        {"out": f"Your API key:\n{' ' * 600}\n{VALUE}{fake('{alnum:20}')}\n"},
        {"out": f"{FILLER}{''.join(f'password = form.field{n}{chr(10)}' for n in range(99))}password = '{VALUE}'"},
        {"rows": ["the staging password:", VALUE]},
        {"out": f'{FILLER}  {{"value": "{VALUE}",\n   "name": "DB_PASSWORD"}}, and so on\n{FILLER}'},
        {"out": f"{FILLER}| user | password |\n" + "| ann | |\n" * 100 + f"| bob | {VALUE} |\n"},
        {"out": f"{ALARM}{FILLER}{ALARM}{FILLER}password = '{VALUE}'"},
    ],
)
def test_a_secret_that_its_own_row_does_not_give_away_is_masked(members):
    line = json.dumps({"code": FILLER + ALARM, **members}) + "\n"
    assert dotted(redact(line)).count("•") == 1
    assert VALUE not in redact(line) and WORD not in redact(line)


@pytest.mark.parametrize("text", [VALUE, "%71" + VALUE[1:], "/home/ann", "\x1b[1m/home/ann"])
def test_the_home_and_known_values_are_masked_in_a_record_that_is_let_through(text):
    line = record(f"{ALARM}{FILLER}then {text} and on")
    assert is_let_through(line)
    out = dotted(redact(line, values=[Value(VALUE.encode())], homes=[b"/home/ann"]))
    assert out == line.replace("/home/ann", "~").replace(text, "•")


def test_a_secret_after_more_alarms_than_are_kept_track_of_is_masked():
    line = record(f"{ALARM * 20_000}password = '{VALUE}'")
    assert dotted(redact(line)) == line.replace(VALUE, "•")
