"""redact's work on a stream: each item is masked under its own project's rules, and sealed if it came whole."""

from __future__ import annotations

from . import log, state, stream, traces
from .agents.placeholder import placeholder
from .base import dirs, ids, jsonio, program
from .base.errors import Refused, reason_of
from .base.jsonio import Json
from .policy import gaps, projects
from .redaction.engine import Progress, Redactor, Survivor
from .redaction.lookahead import with_candidates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .policy.redactors import Redactors
    from .redaction.memory import Memory
    from .schema import Begin, Damaged, End

_NAMING = ("job", "session", "agent", "project", "name", "origin")  # what a refusal keeps of its item
_NOTES = ("refusal", "done")  # these hold no data, and must get through when a project's rules are broken


class _Unfit(Refused):
    """An image with a secret in it. Masking would break it, so it is left out like any other binary file."""


def seal_stream(blocks: Iterable[bytes], redactors: Redactors) -> int:
    sealer = _Sealer(redactors)
    for part, triggered in with_candidates(stream.parse(blocks), redactors.rules.triggers):
        sealer.take(part, triggered)
    sealer.refuse(Refused("the stream ended within the item"))
    return int(sealer.failed)


class _Sealer:
    def __init__(self, redactors: Redactors) -> None:
        self._redactors = redactors
        self._out = stream.Writer(1, redacted=True, rules=redactors.rules.version)
        self._raw: Begin | None = None  # the begin line of the item in hand
        self._seal: stream.Seal | None = None  # set once its begin line has gone out
        self._redactor: Redactor
        self._progress: Progress
        self._job: tuple[object, str] | None = None  # whose memory is in hand
        self._memory: Memory
        self._saved = 0  # of the values that it has learned
        self._has_noted_gaps = False
        self._last_reason = ""
        self.failed = False

    def take(self, part: Begin | End | Damaged | bytes, triggered: set[int] | None = None) -> None:
        try:
            if isinstance(part, bytes):
                if self._raw:
                    self._data(self._raw, part, triggered)
            elif "begin" in part:
                self.refuse(Refused("the item has no end line"))
                self._begin(part)
            elif "end" in part and self._raw:
                self._end(self._raw, part)
            elif "damaged" in part:
                raise Refused("a control line is damaged")
        except BrokenPipeError:
            raise
        except Exception as error:  # one item's fault must not cost the others
            self.refuse(error)

    def _begin(self, raw: Begin) -> None:
        self._raw = raw
        project = raw.get("project") or {"directories": [], "live": True}
        directories = [dirs.expand(directory) for directory in project.get("directories", [])]
        if (job := (raw.get("job"), str(raw.get("session")))) != self._job:
            self._job, self._memory, self._saved = job, self._redactors.memory(job[1], directories), 0
            self._has_noted_gaps = False
        try:
            redactor, missing = self._redactors.get(directories, project.get("live", True))
            self._redactor = redactor.remembering(self._memory)
            begin = self._redacted(raw)
            if raw.get("places"):
                projects.remember(raw["session"], raw["places"], self._redactor.is_clean)
            if missing and raw["begin"] not in _NOTES and not self._has_noted_gaps:
                gaps.add(raw["session"], filter(self._redactor.is_clean, missing))
                self._has_noted_gaps = True
        except Refused:
            if raw["begin"] not in _NOTES:
                raise
            # Without the project's rules, only what holds nothing of the project may pass.
            self._redactor, missing = self._redactors.fallback().remembering(self._memory), {}
            meta: Any = {key: value for key, value in raw.get("meta", {}).items() if key in ("reason", "event", "at")}
            begin = self._redacted({**raw, "meta": meta, "name": ""})
        begin["missing"] = sorted({*raw.get("missing", []), *missing.values()})
        self._progress = Progress(state.key(), raw.get("line", 0), raw.get("carry", ""))
        if raw.get("withhold"):
            self._progress.withhold = placeholder
        self._seal = stream.Seal(begin)
        self._out.control(begin)

    def _redacted(self, raw: Begin) -> Begin:
        """Redacts all of a begin line that will be stored, and takes out what only redact needs."""
        begin = raw.copy()
        begin.pop("project", None)
        begin.pop("places", None)
        fields: Json = {"session_id": raw.get("session"), "agent": raw.get("agent"), "meta": raw.get("meta", {})}
        try:
            fields = jsonio.loads(self._redactor.redact(jsonio.dumps(fields), Progress()))
            # Our own files' names are fixed. Others may need masking, and must stay distinct when they do.
            if raw.get("origin") and (name := self._redactor.redact_text(raw["name"])) != raw["name"]:
                folder, slash, base = name.rpartition("/")
                begin["name"] = f"{folder}{slash}{raw['origin'][:8]}-{base}"
        except Survivor as survivor:
            raise Refused(f"rule {survivor.rule} still matches a name or path after masking") from None
        if fields["session_id"] != raw.get("session"):
            if raw["begin"] not in _NOTES:
                raise Refused("the session id looks like a secret, and would name a folder")
            begin["session"] = "unnamed"
        if fields["agent"] != raw.get("agent"):
            begin["agent"] = "unnamed"
        return {**begin, "meta": fields["meta"]}

    def _data(self, raw: Begin, block: bytes, triggered: set[int] | None) -> None:
        assert self._seal
        if raw["begin"] == "image":
            from binascii import a2b_base64

            self._redactor.redact(a2b_base64(block, strict_mode=False), scan := Progress())
            if scan.counts:
                raise _Unfit("an image with a secret in it")
            self._progress.lines += block.count(b"\n")
        else:
            block = self._redactor.redact(block, self._progress, triggered)
        self._seal.update(block)
        self._out.data(block)

    def _end(self, raw: Begin, end: End) -> None:
        assert self._seal
        progress = self._progress
        if not end.get("void"):
            if progress.lines - raw.get("line", 0) != end.get("lines"):
                raise Refused("the line count changed on the way: a filter before redact must keep it")
            end["carry"] = progress.carry
            end["findings"] = [*end.get("findings", []), *progress.findings()]
            earlier = end.get("redactions", {})
            end["redactions"] = {**earlier, **{rule: earlier.get(rule, 0) + n for rule, n in progress.counts.items()}}
            end["withheld"] = sorted([*end.get("withheld", []), *progress.withheld])
            self._save_memory(raw["session"])  # first: once the item is stored, its values are not seen again
            if raw["begin"] == "done":
                self._note_missed_values(raw["session"])
            end["seal"] = self._seal.finish(end)
        self._out.control(end)
        self._raw = self._seal = None

    def _save_memory(self, session: str) -> None:
        if new := self._memory.learned[self._saved :]:
            if not traces.add_found(session, new):
                log.write(f"{ids.shown(session)}: a secret cannot be remembered, and may stay in other places")
            elif self._memory.is_full():
                log.write(f"{ids.shown(session)}: holds too many secrets to remember; more are masked only where found")
            self._saved += len(new)

    def _note_missed_values(self, session: str) -> None:
        """Has this job's items searched later for the values that another pipeline learned while they passed."""
        if missed := list(filter(self._memory.lacks, traces.found_in(session))):
            traces.reopen(session, missed)

    def refuse(self, error: Exception) -> None:
        """Voids the item in hand, if there is one, and sends the reason on for store to record."""
        raw, self._raw = self._raw, None
        if not raw:
            return
        if self._seal:
            self._out.control({"end": raw["begin"], "void": True})
            self._seal = None
        reason, session = reason_of(error), str(raw.get("session"))
        if isinstance(error, Survivor):
            reason += f"; mend the rule, or run: afterlog sweep --withhold {ids.typed(session)}"
        if not isinstance(error, _Unfit):
            self.failed = True
            message = f"{ids.shown(session)}: {self._redactors.fallback().redact_text(reason)}"
            if message != self._last_reason:
                program.warn(message)
            self._last_reason = message
        if raw["begin"] not in _NOTES:
            refusal: Any = {key: value for key, value in raw.items() if key in _NAMING}
            refusal["meta"] = {**raw.get("meta", {}), "reason": reason}
            refusal["level"] = "left-out" if isinstance(error, _Unfit) else "refused"
            self.take({"begin": "refusal"} | refusal)
            self.take({"end": "refusal", "lines": 0})
