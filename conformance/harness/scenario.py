"""Reads and writes scenario files; README.md describes the format."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "scenarios"
EXCHANGE = re.compile(r"(?P<client>[a-z]*)(?P<verb>>>|>|<|\?)(?: (?P<argument>.*))?")
DIRECTIVE = re.compile(r"(?P<verb>@[a-z]+)(?: (?P<argument>.*))?")
REMARK = "#"
# The directive below which stands the reply that the step before it gets with Nightjar's default search style.
FORGIVING = "@forgiving"


@dataclass
class Step:
    """One line that a person wrote, and the reply that stands below it."""

    line_number: int
    text: str
    verb: str
    client: str = ""
    argument: str = ""
    reply: list[str] = field(default_factory=list)


@dataclass
class Scenario:
    path: Path
    steps: list[Step]

    @property
    def settings(self) -> list[str]:
        return [step.argument for step in self.steps if step.verb == "@config"]

    def forgiving_replies(self) -> dict[int, list[str]]:
        """The replies that differ with the default search style, by the line number of their request."""
        return {step.line_number: mark.reply for step, mark in pairwise(self.steps) if mark.verb == FORGIVING}

    def save(self) -> None:
        lines = [line for step in self.steps for line in (step.text, *step.reply)]
        self.path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def load(path: Path) -> Scenario:
    steps: list[Step] = []
    for number, text in enumerate(path.read_text(encoding="utf-8").removesuffix("\n").split("\n"), 1):
        if not text or text.startswith(REMARK):
            steps.append(Step(number, text, REMARK))
        elif match := EXCHANGE.fullmatch(text) or DIRECTIVE.fullmatch(text):
            parts = match.groupdict("")
            steps.append(Step(number, text, parts["verb"], parts.get("client", ""), parts["argument"]))
        elif steps and steps[-1].verb in (">", "<", "@connect", FORGIVING):
            steps[-1].reply.append(text)
        else:
            raise ValueError(f"{path}:{number}: a reply stands where none is read")
    return Scenario(path, steps)


def name_of(path: Path) -> str:
    return str(path.relative_to(FOLDER).with_suffix("")) if path.is_relative_to(FOLDER) else str(path)


def find(names: list[str]) -> list[Path]:
    """The scenarios that `names` mean: paths, or names and folders below `scenarios/`. No names means all."""
    paths: list[Path] = []
    for name in names or [str(FOLDER)]:
        candidates = (FOLDER / name, FOLDER / f"{name}.txt", Path(name))
        found = next((path.resolve() for path in candidates if path.exists()), None)
        if found is None:
            raise SystemExit(f"no such scenario: {name}")
        paths += sorted(found.rglob("*.txt")) if found.is_dir() else [found]
    return paths
