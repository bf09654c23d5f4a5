"""The catalogue: each rule's own examples."""

import re

import pytest

from redacting import CATALOG, content, fake, record, redact

WITH_EXAMPLES = [pytest.param(rule, id=rule["id"]) for rule in CATALOG.rules if "example" in rule]
FOUND_BY_VALUE = {"known-value", "git-email", "git-name", "email-address", "ip-address"}


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_the_example_is_masked_under_the_rules_name(rule):
    for seed in range(5):
        example = fake(rule["example"], seed)
        assert f"[REDACTED:{rule['id']}]" in redact(example + "\n")
        assert f"[REDACTED:{rule['id']}]" in content(redact(record(f"before\n{example}\nafter")))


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
