"""The wheel lays out the tree that make install does, below the environment's prefix, and adds no importable module.

The programs are shell scripts, because an entry point would obey PYTHONPATH and start more slowly.
"""

import os
import runpy
import shutil
import tempfile

from setuptools import setup

contents = runpy.run_path("pkg/contents.py")

# setuptools installs a file only under the name that it has, and takes only relative paths.
os.makedirs("build", exist_ok=True)
with tempfile.TemporaryDirectory(dir="build") as temporary:
    renamed = os.path.relpath(temporary)
    scripts = [shutil.copy(contents["LAUNCHER"], f"{renamed}/{name}") for name in contents["PROGRAMS"]]
    data = [(os.path.dirname(place), [os.path.relpath(source)]) for place, source in contents["files"]().items()]
    data.append((f"{contents['TOP']}/lib", [shutil.copy("pkg/wheel.sh", f"{renamed}/installed.sh")]))
    setup(scripts=scripts, data_files=data, options={"build": {"build_base": f"{renamed}/build"}})
