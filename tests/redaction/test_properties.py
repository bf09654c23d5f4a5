"""What must hold of any input. Seeded, so that a failure repeats."""

import json

import casebook
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_context import HARMLESS, SECRETS

import scorecard
from afterlog.redaction.engine import Progress
from afterlog.redaction.policy import Pattern, Value
from redacting import CATALOG, fake, has_hyperscan, redactor

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

KNOWN = fake("{alnum:8}&{alnum:8}")
POLICIES = [
    {},
    {"homes": [b"/home/ann"], "values": [Value(KNOWN.encode())]},
    {"homes": [b"/home/ann"], "patterns": [Pattern("acme", r"ACME\s[0-9]{3}")]},
]
FORMATS = [rule["example"] for rule in CATALOG.rules if "anchor" in rule]
CASES = [case for kind in casebook.KINDS for case in casebook.read(kind)]
SCRAPS = [
    *"\"'\\ \n\t\r:={}[],%@/\0",
    *("\\n", "\\u0041", "%3D", "\x1b[0m", "é", "\ud83d", "password", "token", "value: ", "Bearer ", "://"),
    *("-----BEGIN PRIVATE KEY-----\n", "\n-----END PRIVATE KEY-----", "[REDACTED:password]", "/home/ann", "ACME 123"),
    KNOWN,
    fake("{base64:64}"),
]
templates = st.sampled_from(FORMATS) | st.sampled_from(SECRETS) | st.sampled_from(HARMLESS)
pieces = (
    st.sampled_from(SCRAPS) | templates.map(lambda t: fake(t).replace("«", "").replace("»", "")) | st.text(max_size=5)
)
pieces |= st.integers(0, len(CASES) - 1).map(lambda number: casebook.draw(CASES[number], 0)[0])
texts = st.lists(pieces, max_size=6).map("".join)
names = st.sampled_from(["password", "api_key", "name", "value", "input", "signature", "Cookie", "id"]) | texts


def documents(inner):
    return st.dictionaries(names, inner, max_size=3)


values = st.recursive(
    texts | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | documents(inner) | documents(inner).map(json.dumps),
    max_leaves=6,
)


def encoded(text):
    return text.encode(errors="replace")


json_lines = st.builds(
    lambda doc, ascii_only: json.dumps(doc, ensure_ascii=ascii_only), documents(values), st.booleans()
)
files = st.lists(json_lines | texts, max_size=4).map("\n".join).map(encoded)
policies = st.sampled_from(POLICIES)


def outline(value):
    """The structure at every depth. Pairs, because two masked names may become equal."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return outline(json.loads(value, object_pairs_hook=tuple))
        except ValueError:
            return None
    if isinstance(value, tuple):
        return tuple(outline(member) for _, member in value)
    return [outline(member) for member in value] if isinstance(value, list) else None


def survives(before, after):
    """Whatever parsed before still does, with the same structure."""
    if isinstance(before, tuple | list):
        return type(before) is type(after) and len(before) == len(after) and all(map(survives, before, after))
    return True


@seeded
@given(json_lines.map(encoded), policies)
def test_json_in_gives_json_out_at_every_depth(line, policy):
    out = redactor(**policy).redact(line, Progress())
    assert survives(outline(line.decode()), outline(out.decode()))


@seeded
@given(files, policies)
def test_a_second_pass_changes_nothing_and_the_line_count_holds(data, policy):
    once = redactor(**policy).redact(data, Progress())
    assert once.count(b"\n") == data.count(b"\n")
    assert redactor(**policy).redact(once, Progress()) == once


@seeded
@given(files, policies, st.randoms(use_true_random=False))
def test_any_split_into_passes_equals_one_pass(data, policy, rng):
    lines = [line + b"\n" for line in data.split(b"\n")]
    cuts = [0, *sorted(rng.sample(range(len(lines)), min(len(lines), 3))), len(lines)]
    out, carry = b"", ""
    for start, end in zip(cuts, cuts[1:], strict=False):
        out += redactor(**policy).redact(b"".join(lines[start:end]), progress := Progress(carry=carry))
        carry = progress.carry
    assert out == redactor(**policy).redact(b"".join(lines), Progress())


@pytest.mark.skipif(not has_hyperscan(), reason="there is only one engine here")
@seeded
@given(files, policies)
def test_both_engines_agree(data, policy):
    results = [redactor(engine, **policy).redact(data, Progress()) for engine in ("hyperscan", "re2")]
    assert results[0] == results[1]


@seeded
@given(texts, texts, st.integers(0, 999), st.lists(names, max_size=3), st.sampled_from(" \n\t'\"(="))
def test_a_planted_token_never_survives(before, after, seed, path, gap):
    token = fake("glpat-{alnum:20}", seed)
    text = f"{before}{gap}{token} {after}"
    for name in path:
        text = json.dumps({name: text})
    assert token[6:].encode() not in redactor().redact(encoded(text), Progress())


@pytest.mark.parametrize("seed", range(20))
def test_the_scorecard_is_perfect(seed):
    scorecard.rng.seed(seed)
    cases = scorecard.plant(scorecard.SECRETS, scorecard.PLACES)
    clean = [make() for make in scorecard.HARMLESS.values()]
    lines = [line for _, _, line, _ in cases] + clean
    out = redactor().redact("\n".join(lines).encode(), Progress()).decode().split("\n")
    pairs = zip(cases, out, strict=False)
    assert [(kind, place) for (kind, place, line, parts), after in pairs if scorecard.fault(line, after, parts)] == []
    assert (len(cases), out[len(cases) :]) == (425, clean)
