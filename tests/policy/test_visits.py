"""Exclusions, rules and known values follow every directory that a session was in."""

import pytest

from sandbox import write

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


def test_a_linked_env_file_gives_its_values(box):
    value = box.known_value()
    (box.project / ".env").symlink_to(write(box.home / "main/.env", f"DB_PASSWORD={value}\n"))
    write(box.source(), box.line("user", f"denied with {value} there"))
    box.capture()
    box.assert_current()


@pytest.mark.parametrize(
    "content",
    [
        'DB_PASSWORD="{}\n',
        'NOTE="open\nDB_PASSWORD={}\nMORE="x"\n',
        'A="open\nDB_PASSWORD={}\nB=it"\n',
        "DB_PASSWORD='{}' x\n",
    ],
)
def test_a_broken_line_of_an_env_file_costs_no_value(box, content):
    value = box.known_value()
    write(box.project / ".env", content.format(value))
    write(box.source(), box.line("user", f"denied with {value} there"))
    box.capture()
    box.assert_current()
