"""What other processes have open, by either of the two ways to find out."""

import shutil
import subprocess

import pytest

from afterlog.purge import processes


@pytest.mark.parametrize("way", ["the system's own", "lsof"])
def test_a_directory_and_a_written_file_are_seen_but_no_file_that_is_only_read(tmp_path, monkeypatch, way):
    if way == "lsof":
        if not shutil.which("lsof"):
            pytest.skip("needs lsof")
        monkeypatch.setattr(processes, "_has_proc", lambda: False)
    folder = tmp_path.resolve() / "a folder"
    folder.mkdir()
    (folder / "read").touch()
    with (folder / "written").open("w") as written, (folder / "read").open() as read:
        options = {"stdin": subprocess.PIPE, "stdout": written, "pass_fds": [read.fileno()]}
        with subprocess.Popen(["cat"], cwd=folder, **options) as child:
            assert (child.pid, str(folder)) in set(processes.directories())
            found = {(pid, path) for pid, path in processes.written_files() if path.startswith(str(folder))}
            assert found == {(child.pid, str(folder / "written"))}
