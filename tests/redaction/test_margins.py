"""What a tool puts around each row changes nothing: the same is masked, and the same stays."""

import base64
import random

import casebook
import pytest

from afterlog.redaction.engine import Progress
from redacting import content, dotted, fake, record, redactor

REDACTOR = redactor()
FORMS = {
    "a number and a bar": "{number:6}|{row}",
    "a padded number": "{number:05}| {row}",
    "a number and a colon": "{number}: {row}",
    "L and a number": "L{number}: {row}",
    "a time": "2026-03-01T10:00:{number:02}.1234567Z {row}",
    "a job, a step and a time": "build\tRun tests\t2026-03-01T10:00:{number:02}.1234567Z {row}",
    "a container and a time": "web-1  | 2026-03-01T10:00:{number:02}Z {row}",
}
# Behind these, a heading or a table's first column gives no cue.
OTHER_FORMS = {
    "bat": "{number:4}   │ {row}",
    "a container": "web-1  | {row}",
    "syslog": "Mar  1 10:00:{number:02} host app[123]: {row}",
    "a build's step": "#8 0.{number:03} {row}",
    "a time in brackets": "[10:00:{number:02}] {row}",
    "pytest": "E       {row}",
    "a frame": "│ {row}",
    "git blame": "a1b2c3d4 (Ann 2026-01-01 10:00:00 +0000 {number}) {row}",
    "padding": "{row}    ",
    "colour": "\x1b[32m{row}\x1b[m",
    "a container in colour": "\x1b[36mweb-1  |\x1b[0m {row}",
    "a highlighter's tags": '<span class="line">{row}</span>',
}
ACROSS_ROWS = [
    "env:⏎  - name: DB_PASSWORD⏎    value: «pw»⏎  - name: MODE⏎    value: release2",
    "Password:⏎«human»",
    'smtp.login(⏎    "ann@example.com",⏎    "«human»",⏎)',
    "email,password⏎ann@shop.test,«plain»",
    " id | login | password⏎----+-------+---------⏎  1 | ann   | «human»",
    "CREATED              USER  PASSWORD⏎2026-03-01 10:00:00  ann   «human»",
    "password: «spaced»",
]


def shown(text, form):
    return "\n".join(form.format(number=number, row=row) for number, row in enumerate(text.split("\n"), 1))


def redact(text):
    return dotted(REDACTOR.redact(text.encode(), Progress()).decode())


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("kind", casebook.KINDS)
def test_every_case_holds_behind_a_line_number_or_a_time(kind, form):
    for case in casebook.read(kind):
        if not case.startswith(('{"', "+")):  # a record, or a diff, which has a margin already
            text, expected = casebook.draw(case, 0)
            assert content(redact(record(shown(text, form)))) == shown(expected, form)


@pytest.mark.parametrize("kind", casebook.KINDS)
def test_every_case_holds_in_coloured_text_that_is_not_in_a_record(kind):
    for case in casebook.read(kind):
        text, expected = (shown(part, OTHER_FORMS["colour"]) for part in casebook.draw(case, 0))
        assert redact(text) == expected


@pytest.mark.parametrize("form", ["{row}", *FORMS.values(), *OTHER_FORMS.values()], ids=["bare", *FORMS, *OTHER_FORMS])
class TestEachForm:
    @pytest.mark.parametrize("case", ACROSS_ROWS)
    def test_rows_are_read_together(self, case, form):
        text, expected = (shown(part, form) for part in casebook.draw(case, 0))
        assert content(redact(record(text))) == expected
        assert redact(text) == expected

    def test_a_keys_rows_are_masked_to_the_last(self, form):
        body = base64.encodebytes(random.Random(1).randbytes(57 * 3 + 7)).decode()
        key = "-----{0} PRIVATE KEY-----\n{2}-----{1} PRIVATE KEY-----".format
        assert redact(shown(key("BEGIN", "END", body), form)) == shown(key("BEGIN", "END", "•\n" * 4), form)

    def test_a_token_that_straddles_two_rows_of_base64_is_masked(self, form):
        blob = base64.encodebytes(f"{'Some words. ' * 4}{fake('ghp_{alnum:36}')} is it".encode()).decode().strip()
        masked = content(redact(record(shown(blob, form))))
        assert not any(row in masked for row in blob.split())


@pytest.mark.parametrize("form", ["-{row}", "{number:6}→-{row}", "ops/notes.txt-{number}-{row}"])
@pytest.mark.parametrize(
    "case",
    [
        "mysql -uroot -p«pw» shop",
        "ldapsearch -x \\⏎  -w «human» -b dc=corp",
        "DB_PASSWORD=«versioned»",
        "passwords:⏎  ann: «human»",
        "name: DB_PASSWORD⏎value: «pw»",
        "my-mysql -uroot -p{alnum:12}",
    ],
)
def test_a_dash_that_ends_a_margin_is_no_part_of_a_name(case, form):
    text, expected = (shown(part, form) for part in casebook.draw(case, 0))
    assert content(redact(record(text))) == expected


@pytest.mark.parametrize("form", ["web-1  | {row}", "docs/keys.md:{number}:{row}"])
def test_a_seed_phrase_ends_before_the_next_rows_margin(form):
    phrase = " ".join(fake("{lower:5}", seed) for seed in range(12))
    text = "Secret phrase: {}\nNetwork: main"
    assert content(redact(record(shown(text.format(phrase), form)))) == shown(text.format("•"), form)


@pytest.mark.parametrize("lead", ["2026-03-01 10:00:00 INFO", "[WARN]", "2026/03/01 10:00:00", "[10:00:00]"])
def test_a_logs_message_is_no_setting(lead):
    text = f"{lead} password: mismatch\n{lead} secret: reloaded"
    assert redact(text) == text


def test_a_time_in_a_tables_first_column_is_no_margin():
    text, expected = casebook.draw("TIME       USER   PASSWORD           NOTE⏎12:00:01   bob    «pw»", 0)
    assert redact(text) == expected
