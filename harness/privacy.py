"""Hides keys, host names, user names and absolute paths in what is recorded. The system gets the real values."""

import os
import pwd
import re
import shlex
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress

from pydantic import JsonValue

HIDDEN = "<hidden>"
HIDDEN_FOLDER = "<folder>"

_SECRET_WORDS = {"key", "apikey", "token", "secret", "password", "passwd", "auth", "authorization", "cookie"}
_SECRET_WORDS |= {"credential", "credentials"}
_PLACE_WORDS = {"host", "hostname", "server", "endpoint", "address", "addr", "url", "uri", "user", "username", "login"}
_SHORTEST_SECRET = 8

_PRIVATE_FORMS = re.compile(
    r"""
      [a-z][a-z0-9+.-]{0,30}://[^\s"']+                  # an address
    | \b(?:bearer|basic)\s+[\w.~+/=-]{8,}                # a key in a header
    | \b(?:sk-|hf_|ghp_|gsk_|xai-)[\w-]{8,}              # a key with a well-known beginning
    | [\w.+-]{1,64}@[a-z][\w.-]*                         # user@host
    | \b\d{1,3}(?:\.\d{1,3}){3}\b(?::\d+)?               # an IPv4 address
    | \b(?!cuda:)[a-z][\w.-]{0,250}:\d{4,5}\b            # host:port
    | \b[\w.-]{1,250}\.(?:com|org|net|edu|io|ai|local|internal|lan|corp|example)\b(?![.\w])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PATH_START = r"(?:/|~[\w.-]*/|[A-Za-z]:[\\/]|\\\\)"
_WHOLE_PATH = re.compile(rf"{_PATH_START}.+", re.DOTALL)
_QUOTED_PATH = re.compile(rf"""(["'])({_PATH_START}(?:(?!\1).)+)\1""")
# A folder's name may have spaces, so a path goes on over a few words if another separator follows them.
_PATH_INSIDE = re.compile(
    rf"""(?:(?<=[\s=:,;"'(\[@])|(?<=^-\w)){_PATH_START}[^\s,;:"')\]]+"""
    r"""(?:(?: [^\s,;:"'/\\<-][^\s,;:"'/\\]*){1,4}[/\\][^\s,;:"')\]]*)*"""
)
_NAMED_VALUE = re.compile(r"""([\w.-]{1,100})(["']?\s*[=:]\s*["']?)([^\s,;"'&]+)""")


def public_options(options: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    public: dict[str, JsonValue] = {}
    for key, value in options.items():
        public[public_text(key)] = _public_value(value, _is_private_name(key))
    return public


def _public_value(value: JsonValue, is_private: bool) -> JsonValue:
    if is_private and not isinstance(value, bool | None):
        return HIDDEN
    if isinstance(value, dict):
        return public_options(value)
    if isinstance(value, list):
        return [_public_value(each, is_private) for each in value]
    return public_text(value) if isinstance(value, str) else value


def public_command(arguments: Sequence[str]) -> str:
    """A command's flags often hold the generation settings, so all that is not private is kept."""
    public = []
    previous = ""
    for argument in arguments:
        follows_private_flag = previous.startswith("-") and "=" not in previous and _is_private_name(previous)
        name, equals, value = argument.partition("=")
        if follows_private_flag and not argument.startswith(("--", "{")):
            public.append(HIDDEN)
        elif equals and re.fullmatch(r"[\w.-]+", name):
            public.append(f"{name}={HIDDEN if _is_private_name(name) else public_text(value)}")
        else:
            public.append(public_text(argument))
        previous = argument
    return " ".join(shlex.quote(word) if re.search(r"""[\s"'\\]|^$""", word) else word for word in public)


def public_text(text: str) -> str:
    """A path keeps its last name, which often says which checkpoint was used."""
    for secret in _secrets_in_environment():
        text = text.replace(secret, HIDDEN)
    if _WHOLE_PATH.fullmatch(text):
        text = _last_name(text)
    text = _PRIVATE_FORMS.sub(HIDDEN, text)
    text = _QUOTED_PATH.sub(lambda match: f"{match[1]}{_last_name(match[2])}{match[1]}", text)
    text = _PATH_INSIDE.sub(lambda match: _last_name(match[0]), text)
    text = _NAMED_VALUE.sub(_hide_if_private, text)
    for name in _own_names():
        text = re.sub(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", HIDDEN, text, flags=re.IGNORECASE)
    return text


def _hide_if_private(named_value: re.Match[str]) -> str:
    name, separator, _ = named_value.groups()
    return f"{name}{separator}{HIDDEN}" if _is_private_name(name) else named_value[0]


def _last_name(path: str) -> str:
    names = re.split(r"[\\/]", path.rstrip("\\/"))
    is_a_home = len(names) > 1 and names[-2].lower() in ("home", "users")
    return HIDDEN_FOLDER if is_a_home or len(names) == 1 else f"{HIDDEN_FOLDER}/{names[-1]}"


def _last_word(name: str) -> str:
    """Of `--api-key`, `hf_token` or `apiKey`. The last word says what a value is: `token_rate` is no secret."""
    words = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)
    return words[-1].lower() if words else ""


def _is_private_name(name: str) -> bool:
    is_a_limit = re.search(r"(?i)(max|min|num|per)[_-]?(new[_-])?token$", name)
    return not is_a_limit and _last_word(name) in _SECRET_WORDS | _PLACE_WORDS


def _secrets_in_environment() -> list[str]:
    values = (value.strip() for name, value in os.environ.items() if _last_word(name) in _SECRET_WORDS)
    return [value for value in values if len(value) >= _SHORTEST_SECRET]


def _own_names() -> list[str]:
    """The longest first, so that a whole host name is hidden before its first part."""
    host = socket.gethostname()
    names = {host, host.partition(".")[0], os.environ.get("USER", ""), os.environ.get("LOGNAME", "")}
    with suppress(KeyError):  # A container's user may have no name.
        names.add(pwd.getpwuid(os.getuid()).pw_name)
    return sorted(filter(None, names), key=len, reverse=True)
