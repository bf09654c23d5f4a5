"""Writes the items of one job: those that its plan calls for, its event, and the word that it is done."""

from __future__ import annotations

from .. import config, jobs, log, state
from ..archive import layout
from ..base import dirs, git, ids, jsonio, program
from ..policy import gaps
from .plan import Plan
from .steps import Copy, Refusal, Step, refusals
from .subject import Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..agents.sources import Source
    from ..policy.projects import Project
    from ..schema import Begin, Details, Job, Kind, Meta, Outcome
    from ..stream import Writer


_BINDING_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")  # no hook fires on a rename
_root_commits: dict[str, tuple[str | None, bool]] = {}


class JobWriter:
    def __init__(self, out: Writer, job: Job, number: int) -> None:
        self._out, self._job = out, job
        # What all the job's begin lines share.
        self._common: Begin = {
            "begin": "done",
            "job": number,
            "session": job["session"],
            "agent": job["agent"],
            "meta": {"event": job["event"], "at": job["at"]},
        }
        self._done: Details = {"is_pass": False, "has_source": False, "places": {}}
        self._worked = True

    def write(self, limit: int, piped: Source | None = None) -> bool:
        """Writes them all, and says whether nothing was refused. One session's fault must not cost a sweep the rest."""
        try:
            self._carry_out(Subject(self._job, limit, piped))
        except BrokenPipeError:
            raise
        except Exception as error:
            self._take_all(refusals(error))
        self._item("done", self._done)
        return self._worked

    def _carry_out(self, subject: Subject) -> None:
        self._common["agent"] = subject.agent
        if subject.skipped or not subject.project:
            self._refuse(Refusal("skipped", subject.skipped))
            return
        self._describe(subject, subject.project)
        if subject.owner:
            from .. import traces

            traces.add_missing(subject.folder.name, traces.to_pass_on([subject.owner]))
        if jobs.is_pass(self._job):
            # What is left of a session does not make up for a transcript that was refused and is gone.
            has_parts = bool(subject.parts) and not log.has_refused_a_source(subject.folder.name, layout.TRANSCRIPT)
            self._done |= {"is_pass": True, "has_source": bool(subject.transcripts) or has_parts}
            self._take_all(Plan(subject).steps())
        if "payload" in self._job and self._job["event"] in layout.HOOK_FILES:
            self._event(subject)

    def _describe(self, subject: Subject, project: Project) -> None:
        """Has the items that follow name their project, for redact and for the manifest."""
        common, meta = self._common, self._common["meta"]
        directories = [dirs.contract(directory) for directory in project.directories]
        common["project"] = {"directories": directories, "live": project.is_live}
        self._done["places"] = project.places
        if not project.is_live:
            common["missing"] = [gaps.ENVIRONMENT]
            if (subject.transcripts or subject.parts) and not directories:
                common["missing"].append(gaps.WORK_TREE)
        meta["cwd"] = project.cwd
        if project.top and not (subject.manifest and subject.manifest["root_commit"]):
            if project.top not in _root_commits:
                _root_commits[project.top] = git.root_commit(project.top)
            meta["root_commit"], meta["shallow"] = _root_commits[project.top]

    def _take_all(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, Copy):
                self._copy(step)
            else:
                self._refuse(step)

    def _copy(self, copy: Copy) -> None:
        try:
            self._item(copy.kind, {"name": copy.name, **copy.details}, copy.meta, copy.content, copy.outcome)
        except BrokenPipeError:
            raise
        except Exception as error:
            self._take_all(refusals(error, copy.name, copy.source))

    def _refuse(self, refusal: Refusal) -> None:
        """Sends the name and the path through redact to the log. They may hold anything, so stderr gets neither."""
        if refusal.level != "left-out":
            what = {"": "", layout.TRANSCRIPT: "transcript: "}.get(refusal.name, "a file of the session: ")
            program.warn(f"{ids.shown(self._job['session'])}: {what}{refusal.reason}")
        if refusal.level not in ("left-out", "damaged"):
            self._worked = False
        details: Details = {"level": refusal.level, "name": refusal.name}
        if refusal.name not in ("", layout.TRANSCRIPT):
            details["origin"] = state.digest(refusal.name)
        self._item("refusal", details, {"reason": refusal.reason, "source": refusal.source or None})

    def _event(self, subject: Subject) -> None:
        job = self._job
        details: Details = {"opens": not jobs.is_pass(job)}
        if config.LEDGERS.get():
            self._item("event", details, content=[jsonio.dumps(job["payload"]) + b"\n"])
        if job["event"] in _BINDING_EVENTS or not subject.folder.size(layout.BINDINGS):
            from ..archive import bindings
            from ..terminal import binding

            line = binding.line(job, (bindings.read(subject.folder) or [{}])[-1])
            self._item("binding", details, content=[jsonio.dumps(line) + b"\n"])

    def _item(
        self,
        kind: Kind,
        details: Details,
        meta: Meta | None = None,
        content: Iterable[bytes] = (),
        outcome: Outcome | None = None,
    ) -> None:
        begin: Begin = {**self._common, "begin": kind, **details, "meta": self._common["meta"] | (meta or {})}
        self._out.item(begin, content, outcome)
