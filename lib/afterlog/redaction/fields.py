"""What redaction must be told of the records that it reads. Only the type checker imports this."""

from typing import Protocol


class Fields(Protocol):
    TOOL_INPUT_NAMES: tuple[bytes, ...]  # nothing within these is an id, a signature or an image
    TOOL_OUTPUT_NAMES: tuple[bytes, ...]
    COMMAND_NAME: bytes  # of a shell command, whose output a later record may hold
    COUNT_SUFFIX: bytes  # of the names of numbers that are never masked, in lower case
    TYPE_NAME: bytes  # of the member that says what kind of block its object is
    ID_NAME: bytes  # a pattern for `re`
    ID: bytes  # likewise
    SIGNATURE_NAMES: tuple[bytes, ...]
    SIGNATURE_NAME_BY_TYPE: dict[bytes, bytes]  # a name that counts only in one kind of block
    SIGNATURE: str  # a pattern for RE2
    IMAGE_NAMES: tuple[bytes, ...]
    EDIT_NAMES: tuple[bytes, ...]  # of the text before and after an edit, in lower case
    EDIT_PATH_NAMES: tuple[bytes, ...]  # of the edited file's path, likewise
    SCREEN_TRIGGER: str  # shows a terminal's screen, under any depth of escapes
    SCREEN_SIGN: bytes  # is in each cell of one
    SCREEN_CELL: bytes  # a pattern for `re`, whose groups are what opens a row, and the cell's raw text

    def __hash__(self) -> int:
        """Lets a cache of verdicts on rows take the fields as part of its key."""

    def slug(self, directory: str) -> str:
        """Gives the directory as it is spelled within one folder's name."""
