"""What a tool puts before each row that it shows, and which is no part of the row."""

from __future__ import annotations

import re

_NUMBER = rb"[ ]{0,12} L?[0-9]{1,7} (?: \t | \xe2\x86\x92 | :(?![0-9]) | -(?=[ ]{2}) | [ ]{0,4}(?:\||\xe2\x94\x82) )"
_FILE = rb"[\w./~@-]{0,200} [./] [\w-]{1,40} | [A-Z][a-z]{1,12}file"
_GREP = rb"(?:%b) (?: :[0-9]+: | -[0-9]+- | :(?=[ ]{2}|[A-Za-z_]+[=:]) )" % _FILE
_BLAME = rb"\^?[0-9a-f]{7,40} [ ] [^()\n]{0,120} \( [^()\n]{1,80} [0-9] \) [ ]"

# A tool that passes on another's output puts some of these stamps before it. A level such as INFO is not one: what
# follows that is a message, and no row of a file.
_DATE = (
    rb"(?:[^\t\n]{1,60}\t[^\t\n]{1,60}\t)? [0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ] | [A-Z][a-z]{2}[ ]{1,2}[0-9]{1,2}[ ]"
)
_STAMPS = (
    rb"(?:%b)? [0-9]{2}:[0-9]{2}:[0-9]{2} [0-9.,:+Z-]{0,16} (?:[ ][\w.-]{1,64}[ ][\w./-]{1,64}\[[0-9]+\]:)?" % _DATE,
    rb"\[ [0-9][0-9 :.,/TZ+-]{4,40} \]",
    rb"[\w.-]{1,64} [-_][0-9]{1,3} [ ]{1,40} \|",  # a container in Docker Compose
    rb"\#[0-9]{1,4} [ ] [0-9]+\.[0-9]+",  # a step of a build in Docker
    rb"E(?=[ ]{3}) | \xe2\x94\x82",  # pytest, and a frame
)

_STAMPED = rb"(?x: (?:%b) (?:[ ]|(?=\r?\n|\Z)) ){1,3}" % b"|".join(_STAMPS)
MARGIN = rb"(?x: %b | %b | %b | %b )" % (_NUMBER, _STAMPED, _GREP, _BLAME)

# What a log puts before a message. A row of a table or a file may begin like some of these, so they are no margin, and
# are skipped only before a value that stands alone.
_LEVEL = "INFO|WARN(?:ING)?|DEBUG"
_LOG_FIELDS = (
    rb"[\w-]+ [ ]{2,} \|",  # a container with no number
    rb"(?<=[a-z][ ][ 0-9][0-9][ ][0-9:]{8}[ ]) [\w.-]+ [ ] [\w./-]+ :",  # syslog's host and program, with no process id
    rb"\w+ \[ \w+\.[0-9]+ \]:",  # a dyno at Heroku
    rb"(?: %b | \[ [\w .:-]{2,40} \] ) [:>]?" % _LEVEL.encode(),  # a level, a thread, or Jenkins's [LF]>
)
LOG_PREFIX = rb"(?x: [ ]*+ (?: %b | (?:%b) (?:[ ]|\Z) ) ){0,4}" % (_STAMPED, b"|".join(_LOG_FIELDS))

# Where a name may begin. A dash before it is a diff's sign or the end of grep's margin, unless a word leads up to it.
NAME_START = rb"(?<![\w.])(?<![A-Za-z_})-]-)(?<![A-Za-z][0-9]-)(?<![A-Za-z][0-9]{2}-)"

# Cues run on raw JSON and must stay simple, so they know a margin less exactly: as signs and digits, or by how it ends.
RAW_SHORT = r"(?:[ 0-9+>#-]|\\+t|→)*"
RAW_END = "[0-9][|:Z] ?"  # of a line number or a time
RAW_ANY = (
    rf'(?:(?:[^"\\\n]|\\+t)*(?:[0-9][:|Z)-]|\]:?|\||[0-9:] |│|{_LEVEL})|E )?'  # only for a trigger: it takes in much
)

# For a rule that goes on through several rows, by the name that stands for each in rules/.
IN_RULES = {"{gap}": r"(?:\s|[0-9]+(?:→|\t))*", "{raw gap}": r"(?:[\s0-9-]|\\+[nrt]|→)*"}


def ends_in_time(before: bytes) -> bool:
    """Says whether the text ends in a time of day. What follows is then a log's message."""
    return bool(re.search(rb":[0-9]{2}:[0-9][^ \n]* \Z", before))
