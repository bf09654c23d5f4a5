"""Finder leaves a .DS_Store in each folder that the user looks at."""

from sandbox import tree, write

VALUE = "only-the-owner-knows"


def test_no_verb_minds_them_and_a_rescrub_removes_those_that_may_list_a_masked_name(box):
    def browse():
        for folder in (path for top in (box.root, box.claude) for path in (top, *top.rglob("*")) if path.is_dir()):
            write(folder / ".DS_Store", b"\0\0\0\1Bud1\0\xff" + f"{VALUE}.txt".encode("utf-16-be"))

    box.wire()
    write(box.source(), box.turns())
    write(box.side(f"tool-results/{VALUE}.txt"), "output")
    box.capture()
    for verb in ("verify", "status", "sweep --all", "status"):
        browse()
        assert "DS_Store" not in box.afterlog(*verb.split())
    assert box.manifest()["left_out"] == {}

    assert b"DS_Store" not in box.run("bin/afterlog", "rescrub", stdin=VALUE.encode()).stderr
    assert [name for name in tree(box.path().parent) if "DS_Store" in name] == []
    box.assert_sound()
