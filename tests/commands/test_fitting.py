"""Tables fit the terminal."""

from rich.cells import cell_len

from afterlog.commands import fitting
from drivers import Claude, Codex
from sandbox import SESSION

TWIN = SESSION[:-1] + "f"
OTHER = "0199a213-81c0-7800-8aa1-bbab2a035a53"


def test_every_table_fits_with_ids_that_open_and_no_empty_column(box):
    box.project = box.home / ("长い-folder-" * 12)
    box.project.mkdir()
    agents = [Claude(box), Claude(box, OTHER), Codex(box, "0199b" + OTHER[5:])]
    for agent in agents:
        agent.begin(agent.turn("とても長い題名 and many more words " * 9, "Done"))
    narrow = {"COLUMNS": "80"}
    tables = [box.afterlog("sweep", "--all", "--dry-run", env=narrow)]
    agents[0].capture("SessionStart")
    box.afterlog("sweep", "--all")
    for verb in ("list", "usage --by session,model", "usage --by month,project", "usage --by repo", "panes --all"):
        tables.append(box.afterlog(*verb.split(), env=narrow))
    for table in tables:
        rows = [row for row in table.splitlines() if not row.startswith("    ")]  # a command to copy stays whole
        assert len(rows) > 1 and max(map(cell_len, rows)) <= 80, table
    assert f"\n{SESSION[:8]}  " in tables[1] and "題名" in tables[1] and "MASKED" not in tables[1]
    assert "CACHE READ" in tables[2] and "COST" in tables[3] and "EPISODE" not in tables[5]
    assert f"\n{SESSION}  " in box.afterlog("list")


def test_a_short_id_is_no_prefix_of_another():
    assert fitting.short_ids([TWIN, OTHER, SESSION, "ab", "0199a213-9"]) == {
        SESSION: SESSION,
        TWIN: TWIN,
        OTHER: "0199a213-8",
        "0199a213-9": "0199a213-9",
        "ab": "ab",
    }
