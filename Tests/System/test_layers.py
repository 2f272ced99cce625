"""The check that keeps each module to the imports that Package.swift declares, and what those may be."""

import json
import shutil
import subprocess
from pathlib import Path

from rig import run

ROOT = Path(__file__).parents[2]
# The lowest comes first.
LAYERS = ["C", "Base", "Audio", "Storage", "Domain", "Service", "FrontDoors", "App"]


def test_imports_point_down_and_only_the_domain_reaches_the_databases(scratch):
    package = json.loads(run("swift", "package", "--package-path", ROOT, "--scratch-path", scratch, "dump-package"))
    targets = [target for target in package["targets"] if target.get("path", "").startswith("Sources/")]
    layers = {target["name"]: target["path"].split("/")[1] for target in targets}
    imports = [(target["name"], used["byName"][0]) for target in targets for used in target["dependencies"]]
    assert ("MPD", "Services") in imports
    assert [(user, used) for user, used in imports if LAYERS.index(layers[used]) > LAYERS.index(layers[user])] == []
    assert {layers[user] for user, used in imports if used == "Repositories"} == {"Storage", "Domain"}


def test_a_build_fails_on_an_import_that_is_only_reached_through_another_module(scratch):
    shutil.copytree(ROOT / "Sources/Build", scratch / "Sources/Build")
    shutil.copytree(ROOT / "scripts", scratch / "scripts")
    (scratch / "Package.swift").write_text("""// swift-tools-version: 6.2
        import PackageDescription
        let package = Package(name: "layers", targets: [
            .plugin(name: "ImportCheck", capability: .buildTool(), path: "Sources/Build/ImportCheck"),
            .target(name: "Low"),
            .target(name: "Middle", dependencies: ["Low"], plugins: ["ImportCheck"]),
            .target(name: "Top", dependencies: ["Middle"], plugins: ["ImportCheck"]),
        ])""")
    for name, source in ("Low", ""), ("Middle", "import Low\n"), ("Top", "import Middle\n"):
        (scratch / "Sources" / name).mkdir()
        (scratch / "Sources" / name / f"{name}.swift").write_text(source)
    build = ["swift", "build", "--package-path", scratch]
    subprocess.run(build, check=True, capture_output=True)

    (scratch / "Sources/Top/Top.swift").write_text("import Middle\nimport Low\n")
    result = subprocess.run(build, capture_output=True, text=True)
    assert result.returncode != 0
    assert "Top.swift:2:1: error: Package.swift does not declare this: import Low" in result.stdout + result.stderr
