"""bundle.py WHEEL FOLDER: makes a wheel that was built with packages.txt run on other machines.

It adds the libraries that the server loads, with their licences, and gives the wheel the oldest
manylinux tag that its symbols allow. Run it with the Python of those packages.

`auditwheel repair` cannot do this job. conda-forge's libraries need a newer libstdc++ than old
systems have, and auditwheel never bundles that one. It also renames what it bundles, and libepoxy
opens the EGL loader by name. So only its ELF reader and its manylinux policies are used.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from auditwheel.architecture import Architecture
from auditwheel.elfutils import elf_file_filter, elf_find_versioned_symbols, elf_read_dt_needed
from auditwheel.libc import Libc
from auditwheel.policy import WheelPolicies

ENVIRONMENT = Path(sys.prefix)
STRIP = ENVIRONMENT / "bin" / "x86_64-conda-linux-gnu-strip"
NEWEST_GLIBC = "manylinux_2_28_x86_64"
FROM_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s))\.so")
# A cluster node often has NVIDIA's EGL driver, and lacks the loaders in front of it.
OPENED_BY_NAME = ["libEGL.so.1", "libOpenGL.so.0"]

# GCC's runtime libraries have an exception, which lets a program under any licence use them.
GPL = re.compile(r"\bA?GPL\b(?!\S* WITH GCC-exception)")
# These packages also hold tools under the GPL, or offer it as one of two licences.
LICENCE_OF_LIBRARY = {"zstd": "BSD-3-Clause", "libiconv": "LGPL-2.1-only"}

Package = dict[str, Any]  # a record in conda-meta


def find_libraries(program: Path) -> dict[str, Path]:
    """All that it loads, directly or not, by the names that it asks for."""
    found: dict[str, Path] = {}
    wanted = [*elf_read_dt_needed(program), *OPENED_BY_NAME]
    while wanted:
        name = wanted.pop()
        if name not in found and not FROM_SYSTEM.match(name):
            found[name] = (ENVIRONMENT / "lib" / name).resolve(strict=True)
            wanted += elf_read_dt_needed(found[name])
    return found


def find_packages() -> dict[Path, Package]:
    """The package of each file in the environment."""
    packages = [json.loads(path.read_text()) for path in ENVIRONMENT.glob("conda-meta/*.json")]
    return {ENVIRONMENT / file: package for package in packages for file in package["files"]}


def copy_library(path: Path, package: Package, to: Path) -> None:
    """It is taken as it was published. The installed copy has this machine's paths written into it,
    where OpenSSL and the EGL loader would look for code to load on other machines."""
    published = Path(package["extracted_package_dir"], path.relative_to(ENVIRONMENT))
    subprocess.run([STRIP, "--strip-unneeded", "-o", to, published], check=True)


def find_licence_texts(package: Package) -> list[Path]:
    """Some that conda-forge lists only point to another file, which is among the documents."""
    unpacked = Path(package["extracted_package_dir"])
    patterns = ["**/licenses/**/*", "share/doc/*/LICEN[CS]E*", "share/doc/*/README.ijg"]
    texts = [path for pattern in patterns for path in unpacked.glob(pattern) if path.is_file()]
    return texts or sys.exit(f"{package['name']} came without the text of its licence")


def licence_of(package: Package) -> str:
    return str(LICENCE_OF_LIBRARY.get(package["name"], package["license"]))


def copy_licence(package: Package, folder: Path) -> str:
    """Returns its entry in the index."""
    name, licence = package["name"], licence_of(package)
    if GPL.search(licence):
        sys.exit(f"{name} is under {licence}, and the wheel may hold no GPL library")
    (folder / name).mkdir(parents=True)
    for text in find_licence_texts(package):
        shutil.copyfile(text, folder / name / text.name)
    return f"{name} {package['version']} (build {package['build']}): {licence}\n"


def declare_licences(info: Path, packages: Iterable[Package]) -> None:
    """Licence scanners read the metadata, which so far speaks of our own code alone."""
    terms = sorted({licence_of(package) for package in packages} - {"MIT"})
    expression = " AND ".join(f"({term})" if " " in term else term for term in ["MIT", *terms])
    texts = sorted(filter(Path.is_file, (info / "licenses" / "bundled").rglob("*")))
    fields = f"License-Expression: {expression}\n" + "".join(
        f"License-File: {text.relative_to(info / 'licenses')}\n" for text in texts
    )
    before, after = (info / "METADATA").read_text().split("License-Expression: MIT\n", 1)
    (info / "METADATA").write_text(before + fields + after)


def bundle(package_folder: Path, info: Path) -> None:
    licences = info / "licenses" / "bundled"
    owners = find_packages()
    libraries = find_libraries(package_folder / "bin" / "farglass")
    (package_folder / "lib" / "bundled").mkdir()
    for name, path in libraries.items():
        copy_library(path, owners[path], package_folder / "lib" / "bundled" / name)
    packages = {owners[path]["name"]: owners[path] for path in libraries.values()}
    lines = [copy_licence(packages[name], licences) for name in sorted(packages)]
    # GCC's runtime comes with the text of its exception alone. The linker has the licence itself.
    linker = owners[ENVIRONMENT / "bin" / "x86_64-conda-linux-gnu-ld"]
    shutil.copy(
        Path(linker["extracted_package_dir"], "info/licenses/COPYING3"), licences / "libstdcxx"
    )
    (licences / "INDEX").write_text(
        "The libraries in farglass/lib/bundled are conda-forge's builds of these packages.\n"
        "They are linked dynamically, so you may replace them. The recipe in each package\n"
        "(info/recipe) names its source and holds its patches.\n\n" + "".join(lines)
    )
    declare_licences(info, packages.values())


def derive_tag(folder: Path) -> str:
    """From the versions of the symbols that the wheel takes from the system."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    versions = defaultdict(set)
    for _, elf in elf_file_filter(files):
        for library, version in elf_find_versioned_symbols(elf):
            if FROM_SYSTEM.match(library):
                versions[library].add(version)
    policies = WheelPolicies(libc=Libc.GLIBC, arch=Architecture.x86_64)
    policy = policies.versioned_symbols_policy(versions)
    if policy.priority < policies.get_policy_by_name(NEWEST_GLIBC).priority:
        sys.exit(f"the wheel is only fit for {policy.name}, since it needs {dict(versions)}")
    return str(policy.name)


def wheel_tool(*arguments: object) -> str:
    command = [sys.executable, "-m", "wheel", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def main(plain: str, destination: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wheel_tool("unpack", "--dest", scratch, plain)
        (folder,) = Path(scratch).iterdir()
        (info,) = folder.glob("*.dist-info")
        bundle(folder / "farglass", info)
        tag = derive_tag(folder)
        wheel_tool("pack", "--dest-dir", scratch, folder)
        # As auditwheel does, it gives the tag that was aimed for too.
        name = wheel_tool(
            "tags", f"--platform-tag={tag}.{NEWEST_GLIBC}", *Path(scratch).glob("*.whl")
        )
        Path(destination).mkdir(parents=True, exist_ok=True)
        print(shutil.move(Path(scratch, name), Path(destination, name)))


if __name__ == "__main__":
    main(*sys.argv[1:])
