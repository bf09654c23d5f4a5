"""A value that is found once is masked in the lines that follow, and can be found again by its trace alone."""

import base64
import html
import json
import shlex
import urllib.parse

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterlog.redaction.engine import Progress
from afterlog.redaction.memory import MAX_LEARNED, Memory, trace_of
from afterlog.redaction.spreading import spellings
from redacting import ENGINES, dotted, fake, record, redactor, triggers

KEY = b"k" * 32
VALUE = fake("qz{alnum:6}{digits:4}")
SPELLINGS = {
    "plain": lambda value: f"it is {value} now\n",
    "glued": lambda value: f"tool -x{value} db\n",
    "in JSON": lambda value: record(f"one\n{value}\ntwo"),
    "in JSON in JSON": lambda value: record(json.dumps({"said": f"try {value}"})),
    "in colour": lambda value: record(f"{value[:5]}\x1b[1m{value[5:]}"),
    "in a URL": lambda value: f"GET /?q={urllib.parse.quote(value, safe='')} 200\n",
    "under base64": lambda value: base64.b64encode(f"the word for today is {value} again".encode()).decode() + "\n",
}
ENCODINGS = {
    "in a form": urllib.parse.quote_plus,
    "by echo -n": lambda value: base64.b64encode(value.encode()).decode(),
    "by echo": lambda value: base64.b64encode(f"{value}\n".encode()).decode(),
}
AWKWARD = [VALUE, fake("{alnum:5}&<{alnum:6}"), fake('{alnum:4}"{alnum:9}\\{alnum:3}'), fake("é{alnum:9}ж")]


def remembering(known=(), engine=ENGINES[-1], spared=b"", **policy):
    memory = Memory(KEY, triggers(engine).literals, spared)
    memory.recall([trace_of(value.encode(), "password", KEY) for value in known])
    return redactor(engine, **policy).remembering(memory)


def masked(text, using=None):
    return dotted((using or remembering()).redact(text.encode(), Progress()).decode())


def test_it_applies_to_the_whole_line_and_to_later_ones():
    text = f"first {VALUE}\n{VALUE} is set by DB_PASSWORD={VALUE}\nplain\nthen {VALUE}.\n"
    assert masked(text) == f"first {VALUE}\n• is set by DB_PASSWORD=•\nplain\nthen •.\n"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("value", AWKWARD, ids=["plain", "markup", "escapes", "accents"])
@pytest.mark.parametrize("by", ["its trace", "itself"])
def test_it_is_found_in_any_spelling(value, spelling, engine, by):
    using = remembering([value] if by == "its trace" else [], engine)
    if by == "itself":
        using.memory.learn(value.encode(), "password")
    text = SPELLINGS[spelling](value)
    expected = "•\n" if spelling == "under base64" else SPELLINGS[spelling]("QQQQQQQQ")
    assert masked(text, using) == expected.replace("QQQQQ\\u001b[1mQQQ", "•").replace("QQQQQQQQ", "•")


def test_a_trace_holds_nothing_of_the_value_and_matches_no_neighbour():
    trace = trace_of(VALUE.encode(), "password", KEY)
    assert not any(VALUE[start : start + 4] in json.dumps(trace) for start in range(6))
    near = f"{VALUE[:-1]}x and x{VALUE[1:]}\n"
    assert masked(near, remembering([VALUE])) == near


@pytest.mark.parametrize(
    "value",
    [
        "postgres",
        "Development",
        "hunter2",
        "postgres1",
        "k8s-cluster",
        "localhost:5432",
        "my_secret_value_from_the_vault",
        "getPasswordFromStorage",
        "influxdb",
        "wordpress_mysql_docker",
        "acme.corp.internal",
        "inventory-service",
        "my-project-name-dev",
        "PostgreSQL",
        "john.smith",
        "10.0.0.12:5432",
        "internationalization",
        "développement",
        "пользователь",
    ],
)
def test_short_values_words_and_names_do_not_spread(value):
    assert spellings(value.encode()) == []
    assert masked(f'password = "{value}"\nsee {value}\n').endswith(f"\nsee {value}\n")


@pytest.mark.parametrize(
    "form",
    [
        "V3lvetRiver",
        "Velvet-River-77",
        "Velvet.River.24",
        "velvet_river7",
        "velvetRiverCandleOrbit",
        "tiger-file-ocean-maple",
        "xkqjzpwmvnb",
        "velvet42",
        "Kiwi.Orange.Mango",
    ],
)
def test_words_that_no_programmer_would_write_spread(form):
    assert masked(f'DB_PASSWORD="{form}"\nsee {form}\n') == 'DB_PASSWORD="•"\nsee •\n'


@pytest.mark.parametrize("value", [VALUE, fake("é{alnum:3}ж{alnum:4}ü{digits:4}"), fake("{alpha:5} {digits:4} Zq")])
@pytest.mark.parametrize("encoded", ENCODINGS.values(), ids=ENCODINGS)
def test_a_short_value_is_found_encoded(value, encoded):
    assert masked(f'DB_PASSWORD="{value}"\nsee {encoded(value)}\n') == 'DB_PASSWORD="•"\nsee •\n'


@pytest.mark.parametrize("joint", ["-", " ", ""])
@pytest.mark.parametrize("case", [str.lower, str.capitalize])
def test_a_passphrase_spreads(joint, case):
    phrase = joint.join(map(case, ["copper", "violin", "morning"]))
    assert masked(f'DB_PASSWORD="{phrase}"\nsee {phrase}\n') == 'DB_PASSWORD="•"\nsee •\n'


@pytest.mark.parametrize("value", ["winter" + "1987", "4819" + "0273"])
def test_words_and_numbers_spread_only_where_they_stand_alone(value):
    rest = f"{value}5 x{value}\n"
    assert masked(f'DB_PASSWORD="{value}"\n({value}) {rest}') == f'DB_PASSWORD="•"\n(•) {rest}'


@pytest.mark.parametrize(
    "place",
    [
        lambda value: f"Your temporary password: {value}!",
        lambda value: f"Server=x;Password={value};Db=y",
        lambda value: f"BASIC_AUTH_PASSWORD=admin:{value}",
        lambda value: f"postgres://app:{urllib.parse.quote(value, safe='')}@db/app",
        lambda value: "Authorization: Basic " + base64.b64encode(f"bob:{value}".encode()).decode(),
        lambda value: f"sed -i 's|^DB_PASSWORD=.*|DB_PASSWORD={value}|' .env",
        lambda value: f"sed -i 's/password=before/password={value}/g' app.ini",
        lambda value: f"echo DB_PASSWORD={value}>>.env",
        lambda value: f"set PGPASSWORD={value}&& psql",
        lambda value: f"export PGPASSWORD={value};psql -h db",
        lambda value: f"DB_PASSWORD={value}^M$",
        lambda value: "export DB_PASSWORD=" + value.replace("@", "\\@"),
    ],
)
def test_the_bare_value_is_learned_from_any_place(place):
    value = fake("{alpha:4}@{digits:2}{alpha:5}")
    assert masked(f"{place(value)}\nsee {value}\n").endswith("\nsee •\n")


def test_an_encoded_value_is_the_same_credential_and_may_be_allowed():
    blob, using = ENCODINGS["by echo"](VALUE), remembering()
    using.redact(f"DB_PASSWORD={VALUE}\nsee {blob}\n".encode(), progress := Progress(KEY))
    assert [finding["count"] for finding in progress.findings()] == [2]
    allowing = remembering(allowed={VALUE.encode()})
    allowing.memory.recall(using.memory.learned)
    assert masked(f"see {blob}\n", allowing) == f"see {blob}\n"


def test_values_from_another_folder_take_no_room_and_spare_this_ones_directory():
    values = [f"shop_backend{number:04}" for number in range(MAX_LEARNED)]
    using = remembering(spared=b"/srv/shop_backend0001")
    passed = [trace_of(value.encode(), "password", KEY) | {"is_passed": True} for value in values]
    using.memory.recall(passed, were_learned=True)
    text = f"/srv/{values[1]} {values[2]}\nDB_PASSWORD={VALUE}\nsee {VALUE}\n"
    assert masked(text, using) == f"/srv/{values[1]} •\nDB_PASSWORD=•\nsee •\n"


def test_a_variable_that_replaces_a_value_is_not_learned():
    command = f'sed -i "s/DB_PASSWORD={VALUE}/DB_PASSWORD=$NEW_DB_PASSWORD/" .env'
    assert masked(f"{command}\n{VALUE} $NEW_DB_PASSWORD\n").endswith("\n• $NEW_DB_PASSWORD\n")


def test_each_key_of_a_list_is_learned():
    first, second = fake("qz{alnum:20}1"), fake("zq{alnum:20}2")
    assert masked(f"API_KEYS={first},{second}\nsee {second}, {first}\n") == "API_KEYS=•\nsee •, •\n"


def test_a_token_that_shows_its_format_needs_no_trace():
    using = remembering()
    assert masked(fake("ghp_{alnum:36}") + "\n", using) == "•\n"
    assert using.memory.learned == []


def test_an_allowed_value_and_the_sessions_id_are_left():
    assert masked(f"see {VALUE}\n", remembering([VALUE], allowed={VALUE.encode()})) == f"see {VALUE}\n"
    text = f"DB_PASSWORD={VALUE}\nsession {VALUE}\n"
    assert masked(text, remembering(spared=VALUE.encode())) == f"DB_PASSWORD=•\nsession {VALUE}\n"


def test_past_the_limit_values_are_still_masked_where_they_are_found():
    values = [fake("{lower:5}{digits:3}{upper:4}", seed) for seed in range(MAX_LEARNED + 20)]
    using = remembering()
    result = masked("".join(f"DB_PASSWORD={value}\n" for value in values) + f"{values[0]} {values[3900]}\n", using)
    assert result == "DB_PASSWORD=•\n" * len(values) + "• •\n"
    assert len(using.memory.learned) == MAX_LEARNED


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["DB_PASSWORD={}", "see {}", "nothing"]), st.integers(0, 2), st.booleans())))
def test_the_result_does_not_depend_on_where_blocks_are_cut(rows):
    lines = [form.format(fake("{lower:6}{digits:6}", seed)) + "\n" for form, seed, _ in rows]
    blocks = "".join(line + ("\0" if is_cut else "") for line, (*_, is_cut) in zip(lines, rows, strict=True))
    using, progress = remembering(), Progress()
    in_blocks = b"".join(using.redact(block.encode(), progress) for block in blocks.split("\0"))
    assert dotted(in_blocks.decode()) == masked("".join(lines))
    assert progress.lines == len(lines)


def test_a_short_string_that_was_harmless_before_is_looked_at_again():
    beside = {"token": fake("ghp_{alnum:36}")}
    line = json.dumps({"note": VALUE, **beside}) + "\n"
    first, _, last = masked(line + f"DB_PASSWORD={VALUE}\n" + line).splitlines()
    assert (json.loads(first)["note"], json.loads(last)["note"]) == (VALUE, "•")


@pytest.mark.parametrize("place", ["./db.sh -p{} app", "I passed `-p{}`", r'printf "\0bob\0{}"', r"b'\x00{}'"])
@pytest.mark.parametrize("value", ["winter" + "1987", "Velvet-River-77"])
def test_a_value_is_found_behind_a_flag_or_an_escape(value, place):
    assert masked(f"password: {value}\n{place.format(value)}\n") == f"password: •\n{place.format('•')}\n"


def test_a_long_value_of_words_is_found_before_a_prompt():
    value = "Velvet-River-77"
    assert masked(f"password: {value}\n{value}root@box:~#\n") == "password: •\n•root@box:~#\n"


QUOTED = {
    "&": r"\&",
    "!": r"\!",
    "$": r"\$",
    " ": r"\ ",
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("sign", QUOTED)
@pytest.mark.parametrize("wrap", [lambda text: f"{text}\n", record], ids=["text", "record"])
def test_a_trace_is_found_as_a_shell_quotes_it(sign, wrap, engine):
    value = fake("{alpha:6}" + sign + "{alnum:6}")
    quoted = value.replace(sign, QUOTED[sign])
    assert masked(wrap(f"./login bob {quoted}"), remembering([value], engine)) == wrap("./login bob X").replace(
        "X", "•"
    )


@pytest.mark.parametrize(
    ("value", "place"),
    [
        (fake("{alpha:4}'{alpha:3}{digits:3}"), lambda value: f"sshpass -p {shlex.quote(value)} ssh db"),
        (fake("{alpha:4}'{alpha:3}{digits:3}"), lambda value: "WITH PASSWORD '" + value.replace("'", "''") + "';"),
        (fake("{alpha:6}&{digits:2}{alpha:3}"), lambda value: f"<password>{html.escape(value)}</password>"),
        (fake("Größe{alpha:4}{digits:4}"), lambda value: "password: " + ENCODINGS["by echo -n"](value)),
        ("copper violin morning", lambda value: "Authorization: Basic " + ENCODINGS["by echo -n"](f"bob:{value}")),
        ("copper violin morning", lambda value: f"user=bob&password={urllib.parse.quote_plus(value)}&go=1"),
    ],
)
def test_a_value_is_learned_from_its_quoted_or_encoded_form(value, place):
    assert masked(f"{place(value)}\nsee {value}\n").endswith("\nsee •\n")


def test_a_value_is_found_as_sql_quotes_it():
    value = fake("{alpha:6}'{alnum:6}7")
    doubled = value.replace("'", "''")
    assert masked(f'password = "{value}"\nlogin({doubled})\n') == 'password = "•"\nlogin(•)\n'


def test_a_name_in_small_letters_is_not_found_within_a_longer_one():
    rest = "def test_user_1234(): latest_user_123\n"
    assert masked(f"DB_PASSWORD=test_user_123\n{rest}") == f"DB_PASSWORD=•\n{rest}"
