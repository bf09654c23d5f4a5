"""Runs the redaction engine inside the test process, with no context but what a test gives it."""

import functools
import json
import random
import re

import fakes
from afterlog.agents import fields
from afterlog.policy import rulecache
from afterlog.redaction import catalog
from afterlog.redaction.engine import Progress, Redactor
from afterlog.redaction.policy import Policy
from afterlog.redaction.triggers import Hyperscan, Re2Set

CATALOG = rulecache.catalog_of(catalog.read_rules())


@functools.cache
def triggers(engine):
    if engine == "re2":
        return Re2Set(CATALOG.triggers, CATALOG.families)
    return Hyperscan(Hyperscan.compile(CATALOG.triggers))


def has_hyperscan():
    try:
        import hyperscan  # noqa: F401
    except ImportError:
        return False
    return True


ENGINES = ["re2", "hyperscan"] if has_hyperscan() else ["re2"]


def redactor(engine=None, **policy_fields):
    policy = Policy(fields)
    vars(policy).update(policy_fields)
    return Redactor(CATALOG, triggers(engine or ENGINES[-1]), policy)


def redact(text, **policy_fields):
    """Text in, text out; bytes in, bytes out."""
    if isinstance(text, bytes):
        return redactor(**policy_fields).redact(text, Progress())
    return redact(text.encode(), **policy_fields).decode()


def record(content):
    return json.dumps({"type": "user", "message": {"content": content}}, separators=(",", ":")) + "\n"


def content(line):
    return json.loads(line)["message"]["content"]


def fake(template, seed=0):
    return fakes.expand(template, random.Random(f"{template}{seed}"))


def planted(template, seed=0):
    """From a template whose secrets stand between « and »: the text, and the text with • for each secret."""
    text = fake(template, seed)
    return re.sub("[«»]", "", text), re.sub("«[^»]*»", "•", text)


def dotted(text):
    return re.sub(r"\[REDACTED:[\w.-]+\]", "•", text)
