"""Builds the wheel for pip (PEP 517): CMake's Python host, and the command."""

import base64
import hashlib
import os
import pathlib
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile

VERSION: str = re.findall(r"project\(lineprof VERSION (\S+)",
                          pathlib.Path("CMakeLists.txt").read_text())[0]
NAME = "lineprof-" + VERSION
SOURCES = ("CMakeLists.txt LICENSE NOTICES.md cli cmake core hosts include "
           "packaging pyproject.toml").split()
NEEDS = ("a C compiler, CMake, pkg-config, and the headers of Python, uthash, "
         "Jansson and zlib; see docs/python.md")

if (sys.implementation.name != "cpython"
        or sysconfig.get_config_var("Py_GIL_DISABLED")
        or not (3, 11) <= sys.version_info < (3, 15)):
    sys.exit("lineprof: this Python is not supported; use CPython 3.11 to "
             "3.14, with the GIL")


def describe() -> "dict[str, str]":
    """The files of the package's metadata, but for its tag."""
    import tomllib
    project = tomllib.loads(
        pathlib.Path("pyproject.toml").read_text())["project"]
    scripts = "".join(f"{name} = {target}\n"
                      for name, target in project["scripts"].items())
    return {
        "METADATA": f"Metadata-Version: 2.4\nName: lineprof\n"
                    f"Version: {VERSION}\nSummary: {project['description']}\n"
                    f"License-Expression: {project['license']}\n"
                    f"Requires-Python: {project['requires-python']}\n",
        "entry_points.txt": "[console_scripts]\n" + scripts}


def compile_in(build: pathlib.Path) -> pathlib.Path:
    """Returns the folder that holds the wheel's files."""
    site = build / "lib/python{}.{}/site-packages".format(*sys.version_info)
    if shutil.which("cmake") is None or subprocess.call([
        "cmake", "-S", ".", "-B", build, "-DCMAKE_BUILD_TYPE=Release",
        "-DBUILD_TESTING=OFF", "-DLINEPROF_LUA_VERSIONS=",
        "-DLINEPROF_CXX_LIBRARIES=OFF", f"-DLINEPROF_PYTHONS={sys.executable}",
    ]) or not site.exists() or subprocess.call([
        "cmake", "--build", build, "--target", "lineprof_python", "--parallel",
        str(os.cpu_count() or 1),
    ]):
        sys.exit("lineprof: the build failed. It needs " + NEEDS)
    (site / "lineprof/bin").mkdir()
    shutil.copy(build / "bin/lineprof", site / "lineprof/bin")
    shutil.copy(build / "share/lineprof/lineprof_command.py", site)
    return site


def add_metadata(site: pathlib.Path, tag: str) -> None:
    folder = site / (NAME + ".dist-info")
    (folder / "licenses").mkdir(parents=True)
    shutil.copy("LICENSE", folder / "licenses")
    shutil.copy(site.parents[2] / "packaging/NOTICES.md", folder / "licenses")
    wheel = ("Wheel-Version: 1.0\nGenerator: lineprof\nRoot-Is-Purelib: false\n"
             f"Tag: {tag}\n")
    for name, text in {**describe(), "WHEEL": wheel}.items():
        (folder / name).write_text(text)


def pack(site: pathlib.Path, path: str) -> None:
    rows = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in sorted(filter(os.path.isfile, site.rglob("*"))):
            data = file.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
            name = file.relative_to(site)
            rows.append(f"{name},sha256={digest.decode().rstrip('=')},"
                        f"{len(data)}\n")
            wheel.write(file, name)
        record = NAME + ".dist-info/RECORD"
        wheel.writestr(record, "".join(rows) + record + ",,\n")


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    python = "cp{}{}".format(*sys.version_info)
    platform = re.sub(r"\W", "_", sysconfig.get_platform())
    tag = f"{python}-{python}{sys.abiflags}-{platform}"
    name = f"{NAME}-{tag}.whl"
    with tempfile.TemporaryDirectory() as build:
        site = compile_in(pathlib.Path(build))
        add_metadata(site, tag)
        pack(site, os.path.join(wheel_directory, name))
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = NAME + ".tar.gz"
    with tarfile.open(os.path.join(sdist_directory, name), "w:gz") as archive:
        for path in SOURCES:
            archive.add(path, f"{NAME}/{path}")
        with tempfile.NamedTemporaryFile("w") as file:
            print(describe()["METADATA"], file=file, flush=True)
            archive.add(file.name, NAME + "/PKG-INFO")
    return name
