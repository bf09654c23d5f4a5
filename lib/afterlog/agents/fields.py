"""The fields of the agents' records that redaction treats apart. `policy` hands this module to the redactor.

Every agent's are here together, as `redact` is not told whose a record is, and must start without their packages.
"""

# What is in a tool's input is the model's or the user's own, whatever it is called.
TOOL_INPUT_NAMES: tuple[bytes, ...] = (b"input", b"tool_input", b"arguments", b"args")
TOOL_OUTPUT_NAMES: tuple[bytes, ...] = (b"content", b"text", b"stdout", b"output")
COMMAND_NAME = b"command"
COUNT_SUFFIX = b"tokens"
TYPE_NAME = b"type"

# A session does not resume unless these stay whole. Each needs both its name and its shape.
ID_NAME = rb"(?:.*_)?(?:uu)?id|.*(?:Id|ID|Uuid|UUID)|timestamp"
ID = (
    rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|a[0-9a-f]{6,16}|[0-9]{4}-[0-9-]{5}T[0-9:.]{8,15}Z"
    rb"|(?:msg|req|toolu|srvtoolu|call|resp|rs|fc)_(?:bdrk_|vrtx_)?[A-Za-z0-9]{8,64}"
)
SIGNATURE_NAMES: tuple[bytes, ...] = (b"signature", b"thinkingSignature", b"thoughtSignature", b"encrypted_content")
SIGNATURE_NAME_BY_TYPE = {b"redacted_thinking": b"data"}
SIGNATURE = r"[A-Za-z0-9+/]{64,}={0,2}|gAAAA[A-Za-z0-9_-]{64,}={0,2}"
IMAGE_NAMES: tuple[bytes, ...] = (b"data", b"base64", b"image_url", b"url")

# The text before and after, in a tool's edit of a file. In lower case.
EDIT_NAMES: tuple[bytes, ...] = (b"old_string", b"new_string", b"oldstring", b"newstring", b"oldtext", b"newtext")
# That file's path. In lower case. The cue in `redaction/named/cues.py` sees only a name that ends in path or Path.
EDIT_PATH_NAMES: tuple[bytes, ...] = (b"file_path", b"filepath", b"path")

# Gemini CLI keeps a command's output as a terminal's screen: rows of cells, each an object.
SCREEN_TRIGGER = r', ?\\*"bold\\*":'
SCREEN_SIGN = b'"bold":'
SCREEN_CELL = rb'(\[ ?)?\{"text": ?"((?>[^"\\]|\\.)*+)", ?"bold":'


def slug(directory: str) -> str:
    """Names a directory as Claude Code does, with a dash for each UTF-16 unit that is no letter or digit."""
    return "".join(c if c.isascii() and c.isalnum() else ("--" if c > "\uffff" else "-") for c in directory)
