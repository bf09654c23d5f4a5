"""What a setting or a kind of output costs redact, in processor time against the plain corpus."""

import base64
import json
import random
from urllib.parse import quote

import corpus

from .harness import ACCENTED, REDACT, Bench, in_turn

_MEGABYTES = 12
_SETTING, _OUTPUT, _PASSWORDS = 1.5, 4, 15


def _patterns(template):
    return {"patterns": {f"p{n}": {"regex": template % n} for n in range(30)}}


SETTINGS = {
    "an accent in the home": {"user": ACCENTED},
    "a home in Japanese": {"user": "山田"},
    "30 patterns in pii.json": {"rules": _patterns("ACME%d-[0-9]{6}")},
    "30 patterns with spaces and wildcards": {"rules": _patterns(r"(?i)\bproject\s+falcon%d\b.{0,20}")},
    "a Cyrillic password in the environment": {"env": {"DB_PASSWORD": "пароль1Секрет"}},
    "AFTERLOG_MASK=email,ip": {"env": {"AFTERLOG_MASK": "email,ip"}},
    "AFTERLOG_MASK=name, and a git name found in many words": {"env": {"AFTERLOG_MASK": "name"}, "git_name": "Ass"},
    "AFTERLOG_MASK=name, and a git name that is the home's": {"env": {"AFTERLOG_MASK": "name"}, "git_name": "alice"},
}


def _rows(row):
    return "".join(row(n) + "\n" for n in range(5000))


def _code():
    return "".join(path.read_text(errors="replace") for path in corpus.sources()[::40])


def _source_maps():
    code = _code().encode()
    blobs = (base64.b64encode(code[n : n + 4000]).decode() for n in range(0, len(code), 4000))
    return "\n".join(f"//# sourceMappingURL=data:application/json;base64,{blob}" for blob in blobs)


def _minified(n):
    return f'function t{n}(e,t){{var r=e.key,o={{key:r,ref:null}};return/^\\/[a-z]+/.test(r)?t%{n}:"\\u2026"+o.ref}}'


OUTPUTS = {
    "coloured test output": lambda: _rows(corpus.coloured_row),
    "an access log with percent-escapes": lambda: _rows(lambda n: f"GET /s?q={quote(f'a b/é&{n}', safe='')} 200"),
    "JSON with \\u escapes": lambda: _rows(
        lambda n: json.dumps({"id": n, "name": f"Zoë {n}", "city": "東京都, Москва"})
    ),
    "JSON with escaped slashes": lambda: _rows(lambda n: f'{{"url":"https:\\/\\/example.com\\/items\\/{n}"}}'),
    "base64 of binary data": lambda: base64.encodebytes(random.Random(1).randbytes(3_000_000)).decode(),
    "base64 of text": _source_maps,
    "code as a web page": lambda: corpus.highlighted(_code()),
    "minified code": lambda: "".join(map(_minified, range(5000))),
}


def run(bench):
    plain = bench.corpus(_MEGABYTES)

    def compare(name, limit, contender):
        base, ours = in_turn(5, lambda: bench.run(REDACT, plain), contender)
        bench.ratio(name, ours.cpu, base.cpu, limit)

    for name, setting in SETTINGS.items():
        with Bench(setting.get("user", "alice")) as other:
            compare(name, _SETTING, _with_setting(other, setting))
    outputs = [(name, _OUTPUT, make) for name, make in OUTPUTS.items()]
    # Enough that no line comes twice, or the cache of harmless strings would do the work.
    outputs.append(
        ("code that is all about passwords", _PASSWORDS, lambda: corpus.login_code(random.Random(1), 400_000))
    )
    for name, limit, make in outputs:
        path = bench.top / "output.jsonl"
        path.write_bytes(_repeated(make(), plain.stat().st_size))
        compare(name, limit, lambda path=path: bench.run(REDACT, path))


def _with_setting(bench, setting):
    if "rules" in setting:
        (bench.project / ".afterlog").mkdir()
        (bench.project / ".afterlog/pii.json").write_text(json.dumps(setting["rules"]))
    if "git_name" in setting:
        bench.run("git", "config", "user.name", setting["git_name"])
    source = bench.corpus(_MEGABYTES)
    return lambda: bench.run(REDACT, source, env=setting.get("env"))


def _repeated(text, size):
    """A transcript of nothing but this output."""
    results = ([{"type": "tool_result", "content": text[n : n + 6000]}] for n in range(0, len(text), 6000))
    lines = [corpus.dump({"cwd": corpus.CWD, "type": "user", "message": {"content": result}}) for result in results]
    return b"".join(lines[n % len(lines)] for n in range(size * len(lines) // sum(map(len, lines))))
