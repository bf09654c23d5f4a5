"""Gathers what redaction needs to know of this user and of a project: homes, rules, known values, identity."""

from __future__ import annotations

import os

from .. import config, marks, notes, state, traces
from ..agents import fields
from ..base import dirs, git
from ..base.errors import Refused
from ..base.keyed import fingerprint
from ..redaction.engine import Redactor
from ..redaction.memory import Memory
from ..redaction.policy import OPTIONAL_PATTERNS, Pattern, Policy, Value, secret_values, unjudged_values
from . import env_files, gaps, pii
from .rulecache import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_WINDOWS_USERS = "/mnt/c/Users"


class Redactors:
    """A redactor for each set of project directories, made when first asked for."""

    def __init__(
        self, secrets_only: bool = False, no_context: bool = False, masks: str = "", rules_file: str = ""
    ) -> None:
        self._secrets_only, self._no_context, self._rules_file = secrets_only, no_context, rules_file
        self._masks = set(masks.split(",")) if masks else config.MASK.get()
        self.rules = rules()
        self.extra_values: list[bytes] = []
        self.judges_late = False  # set for a small input, in which few variables' values will turn up
        self._made: dict[tuple[object, ...], tuple[Redactor, dict[str, str]]] = {}

    def get(self, directories: Sequence[str], live: bool = True) -> tuple[Redactor, dict[str, str]]:
        """Gives the redactor, and the context that each directory did not give. live: the session's tree is current."""
        identity = (live, *directories)
        if identity not in self._made:
            if len(self._made) > 64:
                self._made.clear()
            missing: dict[str, str] = {}
            policy = self.policy([] if self._no_context else directories, live, missing)
            self._made[identity] = self._redactor(policy), missing
        return self._made[identity]

    def memory(self, session: str = "", directories: Sequence[str] = ()) -> Memory:
        """Recalls the values that the user has given, and those that were found in this session."""
        given = [] if self._no_context else traces.given()
        # With nothing to recall or to keep, a filter has no reason to make the state folder.
        key = state.key() if given or session else b""
        memory = Memory(key, self.rules.triggers.literals, spared=os.fsencode("\n".join([session, *directories])))
        memory.recall(given)
        if session:
            memory.recall(traces.found_in(session), were_learned=True)
        return memory

    def built_in(self) -> Redactor:
        """Gives the built-in rules, less what the user has allowed or turned off."""
        policy = self.policy([], live=False, missing={})
        policy.patterns, policy.values = [], []
        return self._redactor(policy)

    def of_context(self, directories: Sequence[str]) -> Redactor:
        """Gives those, and what the environment and these directories add to them."""
        policy = self.policy(directories, live=False, missing={})
        everywhere = {pattern.regex for pattern in self.policy([], live=False, missing={}).patterns}
        policy.patterns = [pattern for pattern in policy.patterns if pattern.regex not in everywhere]
        self._add_git_identity(_tops(directories), policy)
        return self._redactor(policy)

    def fallback(self, with_home: bool = True) -> Redactor:
        """Gives the built-in rules alone, which no broken file can hold up."""
        policy = Policy(fields)
        policy.homes = _homes() if with_home else []
        policy.values = list(map(Value, secrets_in_environment()))
        return self._redactor(policy)

    def _redactor(self, policy: Policy) -> Redactor:
        return Redactor(self.rules.catalog, self.rules.triggers, policy)

    def policy(self, directories: Sequence[str], live: bool, missing: dict[str, str]) -> Policy:
        policy = Policy(fields)
        own = os.path.join(dirs.config(), "pii.json")
        pii.apply(pii.read(own, trusted=True) or {}, own, True, policy)
        if self._rules_file:
            if (document := pii.read(self._rules_file, trusted=True)) is None:
                raise Refused(f"{self._rules_file}: no such file")
            pii.apply(document, self._rules_file, True, policy)

        if not self._no_context and (dismissed := marks.not_secrets()):
            dismissed -= {fingerprint(value, state.key()) for value in self.extra_values}
            policy.exemptions.append(lambda value: fingerprint(value, state.key()) in dismissed)

        tops = _tops(directories)
        folders = list(dict.fromkeys([*tops, *directories]))
        for top in folders:
            if top in tops or not os.path.isdir(top):
                _apply_project_rules(top, live, policy)

        if not self._no_context:
            unread: set[str] = set()
            in_files = [pair for folder in folders for pair in env_files.variables(folder, unread)]
            variables = [*os.environb.items(), *in_files]
            if self.judges_late:
                policy.values += [value for variable in variables for value in unjudged_values(*variable)]
            else:
                policy.values += map(Value, secrets_among(variables))
            missing |= dict.fromkeys(unread, gaps.ENV_FILE)
        missing |= {directory: gaps.WORK_TREE for directory in directories if not os.path.isdir(directory)}
        policy.values += map(Value, self.extra_values)
        if not self._secrets_only:
            self._add_identity(tops, policy)
        return policy

    def _add_identity(self, tops: list[str], policy: Policy) -> None:
        if config.MASK_HOME.get():
            policy.homes = _homes()
        policy.patterns += [Pattern(*OPTIONAL_PATTERNS[mask]) for mask in sorted(self._masks - {"name"})]
        if not self._no_context:
            self._add_git_identity(tops, policy)

    def _add_git_identity(self, tops: list[str], policy: Policy) -> None:
        facts = git.identity(tops)
        facts |= {("email", os.environ.get(name, "")) for name in ("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL")}
        for field, value in sorted(facts):
            if field == "email" and "@" in value:
                spellings = sorted({os.fsencode(spelling) for spelling in (value, value.lower(), value.upper())})
                policy.values += [Value(spelling, "git-email", whole_word=True) for spelling in spellings]
            elif field == "name" and "name" in self._masks and len(value) > 2:
                policy.values.append(Value(os.fsencode(value), "git-name", whole_word=True))


def _tops(directories: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(git.work_tree(directory) or directory for directory in directories))


def _homes() -> list[bytes]:
    home = os.path.normpath(dirs.home())
    names = {dirs.user()} | ({os.path.basename(home)} if os.path.dirname(home) in ("/home", "/Users") else set())
    paths = {home, os.path.realpath(home), *(f"{parent}/{name}" for parent in ("/home", "/Users") for name in names)}
    return sorted(map(os.fsencode, paths | _windows_homes()))


def _windows_homes() -> set[str]:
    """Finds the user's profile under WSL, where it may have another name. Other users' are closed to us."""
    profiles = (entry for entry in dirs.entries(_WINDOWS_USERS) if not entry.name.startswith("Default"))
    return {entry.path for entry in profiles if os.access(f"{entry.path}/AppData", os.R_OK)}


def _apply_project_rules(top: str, live: bool, policy: Policy) -> None:
    """Adds a project's rules. The last good ones stand in when its tree is gone, or has moved on since."""
    remembered, documents = notes.PROJECT_RULES, {}
    for name in pii.IN_PROJECT:
        path = os.path.join(top, name)
        if (document := pii.read(path, trusted=False)) is not None:
            pii.apply(document, path, False, policy)
            documents[name] = {"patterns": document.get("patterns", {})}
    last = remembered.get(top)
    if documents and documents != last:
        remembered.put(top, documents, durable=True)
    elif not documents and not (live and os.path.isdir(top)):
        while not last and not os.path.isdir(top):  # a transcript names a directory within the tree, not its top
            last = remembered.get(top := os.path.dirname(top) or "/")
        for name, document in last.items():
            pii.apply(document, os.path.join(top, name), False, policy)


def secrets_in_environment() -> list[bytes]:
    return secrets_among(os.environb.items())


def secrets_among(variables: Iterable[tuple[bytes, bytes]]) -> list[bytes]:
    return sorted({secret for name, value in variables for secret in secret_values(name, value)})
