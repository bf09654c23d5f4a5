"""A tag right around a command or its output changes nothing, and stays whole."""

import casebook
import pytest

from afterlog.redaction.engine import Progress
from redacting import ENGINES, content, dotted, record, redactor

FORMS = [
    "<bash-stdout>{}</bash-stdout><bash-stderr></bash-stderr>",
    "<bash-input>{}</bash-input>",
    "<command-name>/fix</command-name>\n<command-args>{}</command-args>",
    "<tool_use_error>{}</tool_use_error>",
    '<pre class="console">{}</pre>',
]
AT_THE_EDGES = [
    "mysql -uroot -p«pw»",
    "curl -u ann:«human»",
    "rabbitmqctl add_user shop «two words»",
    "passphrase: «spaced»",
    "email,password⏎ann@shop.test,«plain»",
    "- name: REDIS_AUTH⏎  value: «key»",
    "Try with this token⏎⏎«key»",
]


def redact(text, engine=ENGINES[0]):
    return redactor(engine).redact(text.encode(), Progress()).decode()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", AT_THE_EDGES)
def test_the_first_and_the_last_row_are_read_like_any_other(case, form, engine):
    text, expected = map(form.format, casebook.draw(case, 0))
    assert dotted(content(redact(record(text), engine))) == expected
    assert dotted(redact(text, engine)) == expected


def test_harmless_text_stays():
    records = "".join(record(FORMS[0].format(casebook.draw(case, 0)[0])) for case in casebook.read("harmless"))
    assert redact(records) == records


def test_a_tag_that_names_a_value_still_does():
    text, expected = casebook.draw("<secret-output>«key»</secret-output>", 0)
    assert dotted(redact(text)) == expected


@pytest.mark.parametrize(("command", "is_secret"), [("gh auth token", True), ("git rev-parse HEAD", False)])
def test_what_the_users_own_command_printed_is_known_by_the_record_before(command, is_secret):
    output = casebook.draw("«hex»", 0)[0]
    masked = redact(record(FORMS[1].format(command)) + record(FORMS[0].format(output)))
    assert (output not in masked) == is_secret
