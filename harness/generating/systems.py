"""The system that the user named, and how it is described in the record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harness.arguments import Names, PathLike
from harness.bundle.generation import (
    GENERATION_FORMAT,
    MOST_TAKES,
    SEED_LIMIT,
    Driver,
    GeneratedSet,
    GenerationSettings,
)
from harness.errors import BadInput
from harness.files import sha256_json
from harness.generating.batch import BatchCommand
from harness.generating.command import Command
from harness.generating.function import GivenFunction, NamedFunction, Speak
from harness.generating.options import parse_options
from harness.generating.server import Server
from harness.generating.synthesiser import Options, Synthesiser
from harness.inputs.audio import RATES
from harness.privacy import public_command, public_options, public_text

DEFAULT_TIME_LIMIT = 600.0
LONGEST_TIME_LIMIT = 7 * 24 * 3600
MOST_CONCURRENCY = 512


@dataclass(frozen=True)
class SystemChoice:
    """The options of `generate` that name a system. `audit --regenerate` takes the same."""

    server: str | None = None
    command: str | None = None
    batch_command: str | None = None
    python: str | Speak | None = None
    options: Names | Mapping[str, object] = ()
    interpreter: PathLike | None = None
    batch_layout: str | None = None
    stream: bool = False
    sample_rate: int | None = None
    concurrency: int = 1
    timeout: float = DEFAULT_TIME_LIMIT


@dataclass(frozen=True)
class System:
    choice: SystemChoice
    driver: Driver
    speaker: Synthesiser | BatchCommand
    options: Options
    label: str | None  # With what is private hidden.
    code_sha256: str | None = None

    @property
    def private_sha256(self) -> str:
        """A server's address is left out, since it may move, and each shard may have its own."""
        command = self.speaker.template.arguments if isinstance(self.speaker, Command | BatchCommand) else None
        return sha256_json([command, self.options, str(self.choice.interpreter)])

    def settings(self, sets: Sequence[GeneratedSet], seed: int, takes: int) -> GenerationSettings:
        if not (isinstance(seed, int) and 0 <= seed < SEED_LIMIT):
            raise BadInput(f"--seed {seed}: give a whole number from 0 to {SEED_LIMIT - 1}.")
        if not (isinstance(takes, int) and 1 <= takes <= MOST_TAKES):
            raise BadInput(f"--takes {takes}: give a whole number from 1 to {MOST_TAKES}.")
        return GenerationSettings(
            format=GENERATION_FORMAT,
            driver=self.driver,
            system=self.label,
            code_sha256=self.code_sha256,
            options=public_options(self.options),
            streamed=isinstance(self.speaker, Server) and self.speaker.is_streamed,
            sample_rate=self.choice.sample_rate,
            seed=seed,
            seed_rule="take/1" if self.driver == "batch-command" else "row/1",
            takes=takes,
            sets=list(sets),
        )


def open_system(choice: SystemChoice) -> System:
    """Checks the choice, and asks a server for its model's name. No model is loaded yet."""
    _require_consistent(choice)
    options = parse_options(choice.options)
    if choice.server is not None:
        server = Server(choice.server, options, choice.stream, choice.sample_rate, choice.concurrency, choice.timeout)
        model = server.model_name()
        return System(choice, "server", server, options, public_text(model[:500]) if model else None)
    if choice.command is not None:
        command = Command(choice.command, options, choice.timeout)
        return System(choice, "command", command, options, public_command(command.template.arguments))
    if choice.batch_command is not None:
        batch = BatchCommand(choice.batch_command, choice.batch_layout or "seed-tts", options, choice.timeout)
        return System(choice, "batch-command", batch, options, public_command(batch.template.arguments))
    if callable(choice.python):
        given = GivenFunction(choice.python, choice.timeout)
        return System(choice, "python", given, options, public_text(given.label))
    interpreter = None if choice.interpreter is None else str(choice.interpreter)
    named = NamedFunction(str(choice.python), interpreter, choice.concurrency, choice.timeout)
    return System(choice, "python", named, options, public_text(named.label), named.code_sha256)


def _require_consistent(choice: SystemChoice) -> None:
    systems = [choice.server, choice.command, choice.batch_command, choice.python]
    if sum(system is not None for system in systems) != 1:
        raise BadInput("Name the system with exactly one of --server, --command, --batch-command and --python.")
    if choice.server is None and (choice.stream or choice.sample_rate is not None):
        raise BadInput("--stream and --sample-rate go with --server.")
    if choice.interpreter is not None and (choice.python is None or callable(choice.python)):
        raise BadInput("--interpreter goes with --python FILE.py:FUNCTION.")
    if choice.batch_layout is not None and choice.batch_command is None:
        raise BadInput("--batch-layout goes with --batch-command.")
    if choice.batch_command is not None and choice.concurrency != 1:
        raise BadInput("A batch command is run one call at a time. For more at once, start one --shard on each GPU.")
    if choice.sample_rate is not None and choice.sample_rate not in RATES:
        raise BadInput(f"--sample-rate {choice.sample_rate}: give it in hertz, such as 24000.")
    if not 1 <= choice.concurrency <= MOST_CONCURRENCY:
        raise BadInput(f"--concurrency {choice.concurrency}: give a number from 1 to {MOST_CONCURRENCY}.")
    if not 0 < choice.timeout <= LONGEST_TIME_LIMIT:
        raise BadInput(f"--timeout {choice.timeout}: give a number of seconds above 0, and of at most a week.")
