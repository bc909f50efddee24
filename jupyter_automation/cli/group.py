"""The command group: its help in sections, and hints for commands that people guess."""

import click

from ..model.errors import nearest

_SECTIONS = {
    "Every day": "schedule list get run occurrences get-result update pause resume remove backfill",
    "When something is wrong": "doctor status compare retry-occurrence cancel cancel-backfill",
    "A failed run's held kernel": "debug save-edits continue-occurrence release-kernel "
    "attach-kernel",
    "Channels": "list-channels set-channel test-channel remove-channel",
    "Servers": "serve mcp due move-workspace copy-store import-jupyter-scheduler",
    "Declarations": "check validate preview apply export schema inspect-notebook "
    "list-targets list-holidays preview-checks",
}
_LIBRARY = ("workflow", "tool", "pack")
_GUESSES = {
    "schedule": "add create new",
    "occurrences": "history logs log runs",
    "compare": "diff",
    "check": "lint",
    "debug": "console attach",
    "continue-occurrence": "continue continue-run",
    "release-kernel": "release",
    "remove": "delete rm",
    "update": "edit set rename",
    "get": "show info describe",
    "list": "ls",
    "list-channels": "channels",
    "list-holidays": "holidays",
    "set-channel": "add-channel",
    "serve": "start",
    "pause": "stop disable",
    "resume": "enable unpause",
}


class Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word = args[0].replace("_", "-")
        if word not in self.commands and not word.startswith("-") and not ctx.resilient_parsing:
            guessed = (name for name, words in _GUESSES.items() if word in words.split())
            meant = next(guessed, None) or nearest(word, self.commands)
            ctx.fail(f"No such command {args[0]!r}.{f' Did you mean {meant!r}?' * bool(meant)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {title: names.split() for title, names in _SECTIONS.items()}
        for name in sorted(self.commands.keys() - " ".join(_SECTIONS.values()).split()):
            is_of_library = name.rpartition("-")[2].removesuffix("s") in _LIBRARY
            title = "Workflows, tools and packs" if is_of_library else "More"
            sections.setdefault(title, []).append(name)
        for title, names in sorted(sections.items(), key=lambda each: each[0] == "More"):
            with formatter.section(title):
                formatter.write_dl([(n, self.commands[n].get_short_help_str(200)) for n in names])
