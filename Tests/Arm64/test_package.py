"""The arm64 package itself. `scripts/test arm64` builds it, and names it in NIGHTJAR_PACKAGE."""

import os
import re
import subprocess

import pytest

from Tests.testbed import PROGRAM, run

# The largest page of an arm64 kernel. That of a Raspberry Pi 5 has 16 KiB.
LARGEST_PAGE = 64 * 1024
# The libraries that the program opens on first need, so that the linker never checks them.
LOADED_LATER = [
    "libavfilter.so.10",
    "libavformat.so.61",
    "libchromaprint.so.1",
    "libcurl-gnutls.so.4",
    "libebur128.so.1",
    "libswscale.so.8",
]


@pytest.fixture(scope="module")
def package():
    return os.environ["NIGHTJAR_PACKAGE"]


@pytest.fixture(scope="module")
def packaged_program(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("dpkg-deb", "--extract", package, folder)
    return folder / "usr/bin/nightjar"


def field(package, name):
    return run("dpkg-deb", "--field", package, name).strip()


def test_it_holds_an_arm64_program_for_debian_13(package, packaged_program):
    assert field(package, "Architecture") == "arm64"
    assert field(package, "Version") == run(PROGRAM, "--version").split()[1] + "+debian13"
    assert "AArch64" in run("readelf", "--file-header", packaged_program)


def test_it_names_the_libraries_of_debian_13_and_needs_no_swift(package, packaged_program):
    assert {"libasound2t64", "libc6", "libflac14", "libicu76"} <= set(re.split(r"[ ,]", field(package, "Depends")))
    assert {"libavfilter10", "libavformat61", "libswscale8"} <= set(field(package, "Recommends").split(", "))
    assert "swift" not in run("readelf", "--dynamic", packaged_program)


def test_the_program_can_be_mapped_with_pages_of_any_size(packaged_program):
    rows = [line.split() for line in run("readelf", "--segments", "--wide", packaged_program).splitlines()]
    segments = [row for row in rows if row[:1] == ["LOAD"]]
    assert segments
    for _, offset, address, *_, alignment in segments:
        assert int(alignment, 16) >= LARGEST_PAGE
        assert int(offset, 16) % LARGEST_PAGE == int(address, 16) % LARGEST_PAGE


@pytest.mark.parametrize("library", LOADED_LATER)
def test_a_library_that_is_loaded_later_comes_with_the_package(library):
    # The emulator sets the variable for the program alone. The loader complains if anything is missing.
    environment = os.environ | {"QEMU_SET_ENV": f"LD_PRELOAD={library}"}
    done = subprocess.run([PROGRAM, "--version"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
