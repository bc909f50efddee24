"""A Slurm executor's configuration, and what it asks of `sbatch` for a job."""

import math
import re
import sys
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ....model.errors import quoted

# For the worker to start, and to end the run itself, naming the cell.
SPARE_SECONDS = 60
_OURS = (
    *("--array", "--chdir", "--clusters", "--error", "--export", "--export-file", "--help"),
    *("--input", "--job-name", "--open-mode", "--output", "--quiet", "--requeue", "--test-only"),
    *("--usage", "--version", "--wait", "--wrap"),
)
_OF_MEMORY = ("--mem", "--mem-per-cpu", "--mem-per-gpu")
_OF_PROCESSORS = ("--cpus-per-task", "--cpus-per-gpu")
_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?")


class SlurmOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    partition: str | None = None
    account: str | None = None
    options: list[str] = []
    python: str = Field(default=sys.executable, min_length=1)
    max_concurrent_runs: int = Field(default=16, ge=1)
    poll_seconds: float = Field(default=30, gt=0)

    @field_validator("options")
    @classmethod
    def _are_free_to_set(cls, options: list[str]) -> list[str]:
        for option in options:
            name = _name(option)
            # Any other word would be taken for the job's script.
            if not re.fullmatch(r"--[a-z][a-z-]*", name) or "\0" in option:
                raise ValueError(f"Write {quoted(option)} in its long form, as in --gres=gpu:1")
            if any(each.startswith(name) for each in _OURS):  # sbatch takes abbreviations.
                raise ValueError(f"{name} cannot be set, since runs are followed by means of it")
            if name == "--time" and not _TIME.fullmatch(option.partition("=")[2]):
                raise ValueError(f"Write {quoted(option)} as a time, as in --time=4:00:00")
        return options

    def value_of(self, name: str) -> str | None:
        given = [each.partition("=")[2] for each in self.options if _name(each) == name]
        return given[-1] if given else None

    @property
    def partitions(self) -> list[str]:
        """Empty for the cluster's default."""
        named = self.partition or self.value_of("--partition")
        return named.split(",") if named else []

    def arguments(
        self, seconds: int, resources: Mapping[str, int], most_minutes: float
    ) -> list[str]:
        """The action's own limits take the place of the executor's."""
        own = {"--partition": self.partition, "--account": self.account}
        replaced: list[str] = []
        if memory := resources.get("memory_bytes"):
            own["--mem"] = f"{math.ceil(memory / 2**20)}M"
            replaced += _OF_MEMORY
        if cpus := resources.get("cpus"):
            own["--cpus-per-task"] = str(cpus)
            replaced += _OF_PROCESSORS
        wanted = math.ceil((seconds + SPARE_SECONDS) / 60)
        own["--time"] = str(min(wanted, most_minutes, minutes_of(self.value_of("--time") or "")))
        kept = [each for each in self.options if _name(each) not in (*replaced, "--time")]
        return kept + [f"{name}={value}" for name, value in own.items() if value]


def _name(option: str) -> str:
    return option.partition("=")[0]


def minutes_of(limit: str) -> float:
    """Of a time as Slurm writes it. Anything else, such as `infinite`, is no limit."""
    if not (match := _TIME.fullmatch(limit)):
        return math.inf
    days, *parts = match.groups()
    numbers = [int(each) for each in parts if each]
    units = (3600, 60, 1) if days or len(numbers) == 3 else (60, 1)
    seconds = int(days or 0) * 86_400 + sum(
        n * unit for n, unit in zip(numbers, units, strict=False)
    )
    return math.ceil(seconds / 60) or math.inf
