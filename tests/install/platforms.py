"""Checks that every platform in docs/install.md gets wheels, and so needs no compiler: platforms.py UV

It asks the package index, so it has a target of its own, `make test-platforms`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PROCESSORS = {"x86-64": "x86_64", "64-bit ARM": "aarch64"}


def platforms():
    """Gives each row's oldest system, as uv names it and as macOS's version, with each of its Pythons."""
    section = (CHECKOUT / "docs/install.md").read_text().split("\n## Platforms\n")[1].split("\n## ")[0]
    for row in re.findall(r"^\| (.*) \|$", section, re.MULTILINE)[1:]:
        system, processors, pythons = row.split(" | ")
        release = re.search(r"[\d.]+", system)[0]
        first, last = map(int, re.fullmatch(r"3\.(\d+) to 3\.(\d+)", pythons).groups())
        is_mac = system.startswith("macOS")
        target = "apple-darwin" if is_mac else "manylinux_" + release.replace(".", "_")
        for processor in processors.split(", "):
            for minor in range(first, last + 1):
                yield f"{PROCESSORS[processor]}-{target}", f"{release}.0" if is_mac else "", f"3.{minor}"


def resolve(uv, platform, *arguments, stdin=None):
    target, macos, python = platform
    command = [uv, "pip", "compile", "--quiet", "--no-header", "--no-annotate", "--python", sys.executable]
    command += ["--python-platform", target, "--python-version", python, *arguments]
    variables = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
    done = subprocess.run(command, cwd=CHECKOUT, env=variables, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(filter(None, platform))}: {done.stderr}")
    return done.stdout


def main(uv):
    checked = list(platforms())
    if not checked:
        sys.exit("docs/install.md names no platform")
    for platform in checked:
        resolve(uv, platform, "--only-binary", ":all:", "requirements.txt", "requirements-dev.txt")
        # Given loose bounds, an installer takes the newest release, whether or not it has a wheel.
        resolve(uv, platform, "--only-binary", ":all:", "-", stdin=resolve(uv, platform, "pyproject.toml"))
    print(f"The pins and the package resolve to wheels for {len(checked)} pairs of a platform and a Python.")


if __name__ == "__main__":
    main(sys.argv[1])
