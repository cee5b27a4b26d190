"""Imports the plug-ins that the user names, and identifies their code. A bundle never gets one imported."""

import importlib
import marshal
import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from types import ModuleType

from harness.bundle.provenance import PluginRecord
from harness.errors import BadInput, CheckFailed, HarnessError
from harness.files import read_limited, sha256_bytes, sha256_file, sha256_json
from harness.metrics.metric import metrics_in
from harness.metrics.plugins import FunctionMetric

ENTRY_POINT_GROUP = "speech_harness.metrics"

_MOST_FILE_BYTES = 2**24
_FILE_MODULE_PREFIX = "_speech_harness_plugin_"

PluginLike = str | os.PathLike[str] | FunctionMetric
"""A file of decorated functions, the name of an installed metric, or a decorated function itself."""
Plugins = Sequence[PluginLike] | PluginLike


@dataclass(frozen=True)
class Plugin:
    metric: FunctionMetric
    record: PluginRecord
    file: Path | None  # The file that defines it. One that was typed into a notebook has none.

    @property
    def may_be_cached(self) -> bool:
        """Otherwise something that its hash does not cover could have changed its scores."""
        return self.file is not None and self.metric.version is not None and self.metric.depends_on is not None

    def imported(self) -> FunctionMetric:
        return self.metric

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        """Another process gets only its address, and imports it for itself."""
        return PluginAddress, (self.metric.name, self.metric.function.__module__, self.file, self.record.sha256)


@dataclass(frozen=True)
class PluginAddress:
    name: str
    module_name: str
    file: Path | None
    sha256: str

    def imported(self) -> FunctionMetric:
        if self.file is None:
            raise BadInput(f"The metric {self.name} is in no file, so other processes cannot run it. Use one device.")
        if self.module_name.startswith(_FILE_MODULE_PREFIX):
            module = _module_from_file(self.file)
        else:
            with _importing(self.module_name):
                module = importlib.import_module(self.module_name)
        metric = _function_metrics_in(module).get(self.name)
        if metric is None:
            raise BadInput(f"Other processes cannot find the metric {self.name}. Put it at the top of {self.file}.")
        if _identified(metric).record.sha256 != self.sha256:
            raise CheckFailed(f"{self.file} changed during the run, or differs on a worker's machine. Run again.")
        return metric


def load_plugins(given: Plugins) -> dict[str, Plugin]:
    """By the name of each one's metric."""
    plugins: dict[str, Plugin] = {}
    if isinstance(given, str) or not isinstance(given, Sequence):
        given = [given]
    for each in given:
        for metric in _metrics_named_by(each):
            plugin = _identified(metric)
            if plugins.setdefault(metric.name, plugin).record != plugin.record:
                raise BadInput(f"Two plug-ins define the metric {metric.name}. Rename one, or leave one out.")
    return plugins


def installed_metrics() -> list[str]:
    """Their names. Nothing is imported."""
    return sorted(metadata.entry_points(group=ENTRY_POINT_GROUP).names)


def _metrics_named_by(given: PluginLike) -> Sequence[FunctionMetric]:
    if isinstance(given, FunctionMetric):
        return [given]
    if not isinstance(given, str | os.PathLike):
        raise BadInput(f"A plug-in is a path, an installed metric's name or a function with @metric, not {given!r}.")
    if isinstance(given, str) and not given.endswith(".py") and given in installed_metrics():
        return [_installed(given)]
    path = Path(given).expanduser()
    if not path.is_file():
        installed = ", ".join(installed_metrics()) or "none"
        raise BadInput(f"--plugin {given}: no such file. Give a Python file, or an installed metric: {installed}.")
    metrics = _function_metrics_in(_module_from_file(path.resolve()))
    if not metrics:
        raise BadInput(f"--plugin {given}: it defines no metric. Put @metric(...) from harness.api above a function.")
    return list(metrics.values())


def _function_metrics_in(module: ModuleType) -> dict[str, FunctionMetric]:
    return {name: metric for name, metric in metrics_in(module).items() if isinstance(metric, FunctionMetric)}


def _installed(name: str) -> FunctionMetric:
    entries = list(metadata.entry_points(group=ENTRY_POINT_GROUP, name=name))
    if len({entry.value for entry in entries}) > 1:
        raise BadInput(f"Several installed packages have a metric {name}. Uninstall all but one.")
    with _importing(entries[0].module):
        loaded = entries[0].load()
    found = _function_metrics_in(loaded).get(name) if isinstance(loaded, ModuleType) else loaded
    if not isinstance(found, FunctionMetric) or found.name != name:
        raise BadInput(f"The entry point {name} ({entries[0].value}) leads to no function with @metric of that name.")
    return found


def _module_from_file(path: Path) -> ModuleType:
    """The module's name holds its hash, so a file that was edited is imported again."""
    source = read_limited(path, _MOST_FILE_BYTES)
    name = _FILE_MODULE_PREFIX + sha256_bytes(os.fsencode(path) + source)[:16]
    if name not in sys.modules:
        module = ModuleType(name)
        module.__file__ = str(path)
        if str(path.parent) not in sys.path:  # As for a script, the files beside it can be imported.
            sys.path.append(str(path.parent))
        sys.modules[name] = module
        try:
            with _importing(path):
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextmanager
def _importing(what: Path | str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):  # stdout is for results.
            yield
    except HarnessError as error:
        raise type(error)(f"{what}: {error}") from None
    except (Exception, SystemExit) as error:
        raise BadInput(f"The plug-in {what} could not be imported: {error_with_its_line(error)}") from None


def error_with_its_line(error: BaseException) -> str:
    innermost = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if isinstance(error, SyntaxError) else f" ({innermost.filename}, line {innermost.lineno})"
    return f"{type(error).__name__}: {error}{where}"


def _identified(metric: FunctionMetric) -> Plugin:
    module_name = metric.function.__module__
    written = getattr(sys.modules.get(module_name), "__file__", None)
    file = Path(written) if written and Path(written).is_file() else None
    package = sys.modules.get(module_name.partition(".")[0])
    if file is None:
        name = "notebook"
        code = [sha256_bytes(marshal.dumps(metric.function.__code__))]
    elif package is not None and hasattr(package, "__path__"):  # Any of a package's modules could bear on a score.
        name = package.__name__
        code = [_code_hash(path) for folder in package.__path__ for path in sorted(Path(folder).rglob("*.py"))]
    else:
        name = file.name
        code = [_code_hash(file)]
    dependencies = [_dependency_hash(metric, each, file) for each in metric.depends_on or ()]
    record = PluginRecord(
        name=re.sub(r"[^\w.+-]", "_", name)[:80],
        version=metric.version,
        sha256=sha256_json([metric.name, metric.version, code, dependencies]),
    )
    return Plugin(metric, record, file)


def _code_hash(path: Path) -> str:
    """git may change a file's line ends, which changes no score."""
    return sha256_bytes(path.read_bytes().replace(b"\r\n", b"\n"))


def _dependency_hash(metric: FunctionMetric, written: str, file: Path | None) -> str:
    """A relative path starts at the plug-in's own folder. A folder stands for all the files in it."""
    path = (file.parent if file else Path.cwd()) / Path(written).expanduser()
    if path.is_file():
        return sha256_file(path)
    if not path.is_dir():
        raise BadInput(f"The metric {metric.name} depends on {path}, which is not there.")
    hashes = {}
    for inner in sorted(path.rglob("*")):
        parts = inner.relative_to(path).parts
        if inner.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in parts):
            hashes["/".join(parts)] = sha256_file(inner)
    return sha256_json(hashes)
