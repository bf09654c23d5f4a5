"""The catalogue: each rule's own examples."""

import re

import pytest

from fakes import random_places
from redacting import CATALOG, content, fake, record, redact

WITH_EXAMPLES = [pytest.param(rule, id=rule["id"]) for rule in CATALOG.rules if "example" in rule]
FOUND_BY_VALUE = {"known-value", "git-email", "git-name", "email-address", "ip-address"}


def masked_places(text, redacted):
    """The positions in text that markers replaced. All else must be as it was."""
    kept = re.split(r"\[REDACTED:[\w.-]+\]", redacted)
    match = re.fullmatch("(.+?)".join(map(re.escape, kept)), text, re.DOTALL)
    assert match, f"more than masking happened: {redacted!r}"
    return {place for group in range(1, len(kept)) for place in range(*match.span(group))}


def assert_secret_is_gone(template, text, redacted):
    """Every random character is secret, but for whole ids that come before the secret in a URL."""
    masked, fields = masked_places(text, redacted), random_places(template)
    assert fields, "an example needs a random part"
    if "://" in template:
        fields = [field for field in fields[:-1] if masked.intersection(field)] + fields[-1:]
    left = "".join(text[place] for field in fields for place in field if place not in masked)
    assert left == "", f"some of the secret is left in {redacted!r}; write an example's public parts as plain text"


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_the_example_is_masked_under_the_rules_name(rule):
    for seed in range(5):
        example = fake(rule["example"], seed)
        alone = redact(example + "\n")
        in_a_record = content(redact(record(f"before\n{example}\nafter")))
        for redacted, before, after in ((alone, "", "\n"), (in_a_record, "before\n", "\nafter")):
            assert f"[REDACTED:{rule['id']}]" in redacted
            assert redacted.startswith(before) and redacted.endswith(after)
            assert_secret_is_gone(rule["example"], example, redacted[len(before) : -len(after)])


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_the_counterexample_is_left(rule):
    for seed in range(5):
        line = record(fake(rule["counterexample"], seed))
        assert redact(line) == line


def test_every_credential_has_examples_and_advice():
    lacking = [
        rule["id"] for rule in CATALOG.rules if not {"title", "example", "counterexample", "rotate"} <= set(rule)
    ]
    assert set(lacking) == FOUND_BY_VALUE


def test_there_are_over_two_hundred_formats_with_distinct_ids():
    ids = [rule["id"] for rule in CATALOG.rules]
    assert len(ids) == len(set(ids))
    assert all(re.fullmatch(r"[a-z0-9-]{1,64}", name) for name in ids)
    assert sum("anchor" in rule for rule in CATALOG.rules) > 200


def test_no_marker_is_itself_a_finding():
    markers = "".join(
        f"password=[REDACTED:{rule['id']}] https://[REDACTED:{rule['id']}]:@host\n" for rule in CATALOG.rules
    )
    assert redact(markers) == markers
