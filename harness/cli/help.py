"""`--help` lists the commands by who uses them."""

from typing import Any

from typer.core import TyperGroup

COMMANDS_BY_USER = {
    "To get your numbers": ("generate", "score", "run", "check", "listen", "merge"),
    "To understand them": ("compare", "rank", "breakdown", "explain"),
    "To publish them": ("export", "pin", "keygen", "sign"),
    "To check someone else's": ("verify", "claims", "audit", "import"),
    "To set up": ("models", "image", "prepare"),
}


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in COMMANDS_BY_USER.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(120)) for name in names])
