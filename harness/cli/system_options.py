"""The options that name a synthesiser, for `generate` and `audit --regenerate`."""

from typing import Annotated

from typer import Option

Server = Annotated[
    str | None, Option("--server", metavar="URL", help="A server with OpenAI's speech API. Its key is $OPENAI_API_KEY.")
]
Command = Annotated[
    str | None,
    Option(
        "--command",
        metavar="COMMAND",
        help="Run for each row: {text} {language} {prompt} {prompt_text} {source} {source_text} {id} {seed} {out}.",
    ),
]
BatchCommand = Annotated[
    str | None,
    Option("--batch-command", metavar="COMMAND", help="Run for each set and take, with {list} {out} {seed}."),
]
Python = Annotated[
    str | None, Option("--python", metavar="FILE.py:FUNCTION", help="Takes a request, and returns (samples, rate).")
]
Options = Annotated[list[str] | None, Option("--option", metavar="KEY=VALUE", help="Passed to the system; repeatable.")]
Interpreter = Annotated[
    str | None, Option("--interpreter", metavar="PATH", help="The python of the model's own environment, for --python.")
]
BatchLayout = Annotated[
    str | None, Option("--batch-layout", metavar="seed-tts|zipvoice", help="The layout of {list}.  [default: seed-tts]")
]
Stream = Annotated[bool, Option("--stream", help="Ask the server for a stream, and time its first audio.")]
SampleRate = Annotated[
    int | None, Option("--sample-rate", metavar="HZ", help="Of bare samples, where the server does not tell it.")
]
Concurrency = Annotated[
    int, Option("--concurrency", metavar="N", help="Requests in flight. With --python, each has a copy of the model.")
]
Timeout = Annotated[float, Option("--timeout", metavar="SECONDS", help="The longest wait for one row.")]
