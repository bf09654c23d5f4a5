"""A text that another program has quoted or respelled gives up the same secrets."""

import csv
import html
import io
import json
import random
import re
import shlex

import casebook
import pytest

from afterlog.redaction.engine import Progress
from afterlog.redaction.layers import LAYERS
from redacting import ENGINES, content, dotted, fake, record, redactor

REDACTORS = {engine: redactor(engine=engine) for engine in ENGINES}


def in_csv(text):
    csv.writer(row := io.StringIO()).writerow([1, text, "done"])
    return row.getvalue()


def in_shell(text):
    return f"bash -lc {shlex.quote(text)}"


def in_markdown(text):
    return text.replace("_", "\\_")


def in_sql(text):
    return "EXECUTE '{}';".format(text.replace("'", "''"))


def redact(text, engine):
    return dotted(content(REDACTORS[engine].redact(record(text).encode(), Progress()).decode()))


@pytest.mark.parametrize("engine", REDACTORS)
class TestEachEngine:
    @pytest.mark.parametrize(
        ("quoted", "case"),
        [
            (in_csv, '{"user":"ann","password":"«human»","port":5432}'),
            (in_csv, '{"kty":"oct","k":"«url64»"}'),
            (in_csv, '{"value":"«human»","key":"db_password"}'),
            (in_csv, 'login(user="ann", password="«pw»")'),
            (in_shell, "sshpass -p '«human»' ssh deploy@host.test"),
            (in_shell, "psql -c \"ALTER USER app WITH PASSWORD '«human»'\""),
            (lambda text: in_shell(text).replace("'\"'\"'", "'\\''"), "export DB_PASSWORD='«spaced»'; make"),
            (in_sql, "connect(user='ann', password='«pw»')"),
            (in_markdown, "Set MAPS_API_KEY=«key» in your shell"),
            (repr, "print(\"ready\", {'password': '«spaced»'})"),
            (repr, "\x1b[1mpassword\x1b[0m: «pw» is set"),
            (lambda text: text.replace(" ", "\xa0"), "The password is «human»"),
        ],
    )
    def test_the_secret_is_masked_and_the_quoting_stays(self, quoted, case, engine):
        text, expected = casebook.draw(case, 0)
        assert redact(quoted(text), engine) == quoted(expected)

    def test_a_token_is_masked_though_markdown_escaped_its_prefix(self, engine):
        assert redact(in_markdown(f"see {fake('ghp_{alnum:36}')} now"), engine) == "see • now"

    @pytest.mark.parametrize("quoted", [in_csv, in_shell, in_sql])
    def test_harmless_text_stays(self, quoted, engine):
        for case in casebook.read("harmless"):
            text = quoted(f"\n{casebook.draw(case, 0)[0]}\n")
            assert redact(text, engine) == text

    def test_an_empty_string_is_no_doubled_quote(self, engine):
        text = json.dumps({"password": "", "commit": fake("{hex:40}")}, separators=(",", ":")) + "\n"
        assert redact(text * 2, engine) == text * 2


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer.hint], ids=lambda layer: type(layer).__name__)
def test_a_layers_hint_shows_wherever_an_escape_does(layer):
    rng = random.Random(1)
    pieces = [*"\"\"''\\\\ a_=!]>\n\xa0", "x1b", "<b", "</span", "<br", "/", "</tr>", "<table", "&lt;", "&#39;"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(1, 8))).encode() for _ in range(30_000)]
    escaped = [text for text in texts if re.search(layer.escape, text)]
    assert len(escaped) > 50
    assert [text for text in escaped if not layer.occurs_in(text)] == []


def test_a_password_that_is_mostly_entities_is_judged_without_delay():
    assert redact("password: " + "&#39;" * 48 + "Zq7", "re2") == "password: •"


def in_html(text):
    return f"<code>{html.escape(text)}</code>"


def in_colour(text):
    return f"{text}\x1b[0m"


@pytest.mark.parametrize("shown", [in_html, in_colour])
@pytest.mark.parametrize(
    "case",
    [
        'docker login -u ann -p "$PASS" registry.test',
        'docker login -u ann -p "«pw»" registry.test',
        "password: 'required|min:8|confirmed'",
        "password: '«human»'",
        'secret = "projects/shop/secrets/db/versions/1"',
        "sshpass -p «human»",
        "username,password,email",
    ],
)
def test_markup_is_no_part_of_a_value(case, shown):
    text, expected = casebook.draw(case, 0)
    assert redact(shown(text), ENGINES[0]) == shown(expected)


@pytest.mark.parametrize("end", ["&quot", "&#39", "</q", "\x1b"])
def test_a_password_that_only_resembles_markup_is_masked(end):
    password = fake("Q7{alnum:12}")
    assert password not in redact(f'password = "{password}{end}"', ENGINES[0])


@pytest.mark.parametrize("password", ["{0}&quot;", "&quot;{0}", "ab1&quot;{0}&quot;"])
@pytest.mark.parametrize("form", ["<password>{}</password>", '<Resource password="{}"/>'])
def test_a_password_in_xml_may_begin_or_end_with_a_quote(form, password):
    assert redact(form.format(password.format(fake("Q7{alnum:12}"))), ENGINES[0]) == form.format("•")


@pytest.mark.parametrize("form", ["<name>password</name>\n<value>{}</value>", '<add key="DbPassword"\n  value="{}" />'])
@pytest.mark.parametrize("entity", ["&lt;", "&quot;"])
def test_a_password_with_an_entity_is_masked_whole_in_the_row_below_its_name(form, entity):
    assert redact(form.format(fake("Q7{alnum:12}") + entity + fake("z4{alnum:12}")), ENGINES[0]) == form.format("•")
