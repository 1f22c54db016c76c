"""`argparse`, without actions of one's own. Its help has a simpler layout."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

SUPPRESS = "==SUPPRESS=="
BooleanOptionalAction = "boolean_optional"

_FLAGS = *"store_true store_false store_const count help version".split(), BooleanOptionalAction


class ArgumentTypeError(Exception):
    pass


class HelpFormatter:
    pass


class ArgumentDefaultsHelpFormatter(HelpFormatter):
    pass


RawDescriptionHelpFormatter = RawTextHelpFormatter = HelpFormatter


class Namespace:
    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)

    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Namespace) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Namespace({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class _Argument:
    def __init__(
        self,
        *names: str,
        action: str = "store",
        nargs: int | str | None = None,
        const: Any = None,
        default: Any = ...,
        type: Callable | None = None,
        choices: Sequence | None = None,
        required: bool = False,
        help: str = "",
        metavar: str | None = None,
        dest: str | None = None,
        version: str = "",
    ) -> None:
        if action not in ("store", "append", "extend", *_FLAGS):
            raise ValueError(f"unknown action {action!r}")
        if action == "version":
            const, default = version, SUPPRESS
        self.flags = [name for name in names if name.startswith("-")]
        longest = next((name for name in names if name.startswith("--")), names[0])
        self.dest = dest or (longest.lstrip("-").replace("-", "_") if self.flags else longest)
        if action == BooleanOptionalAction:
            self.flags += ["--no-" + flag[2:] for flag in self.flags if flag.startswith("--")]
        if action in ("store_true", "store_false"):
            const = action == "store_true"
            default = not const if default is ... else default
        self.action, self.const, self.type, self.choices = action, const, type or str, choices
        self.default = None if default is ... else default
        self.nargs: Any = 0 if action in _FLAGS else nargs
        bounds: dict = {None: (1, 1), "?": (0, 1), "*": (0, sys.maxsize), "+": (1, sys.maxsize)}
        self.least, self.most = bounds.get(self.nargs, (self.nargs, self.nargs))
        self.required = required or (not self.flags and self.least > 0)
        self.help = help or ""
        self.metavar = metavar or (self.dest.upper() if self.flags else self.dest)
        self.label = "/".join(self.flags) or self.metavar

    def usage(self, flags: list[str]) -> str:
        value = self.metavar if self.most else ""
        return f"{', '.join(flags)} {value}{' ...' if self.most > 1 else ''}".strip()


class _Exclusive:
    def __init__(self, parser: ArgumentParser, required: bool) -> None:
        self._parser, self._required = parser, required
        self._members: list[_Argument] = []

    def add_argument(self, *names: str, **options: Any) -> _Argument:
        self._members.append(self._parser.add_argument(*names, **options))
        return self._members[-1]

    def _check(self, seen: set) -> None:
        given = [argument.label for argument in seen if argument in self._members]
        if len(given) > 1:
            self._parser.error(f"argument {given[1]}: not allowed with argument {given[0]}")
        if self._required and not given:
            labels = " ".join(argument.label for argument in self._members)
            self._parser.error(f"one of the arguments {labels} is required")


class _Commands:
    def __init__(self, prog: str, dest: str | None, required: bool) -> None:
        self._prog, self.dest, self.required = prog, dest, required
        self.choices: dict[str, ArgumentParser] = {}

    def add_parser(self, name: str, *, help: str = "", **options: Any) -> ArgumentParser:
        self.choices[name] = ArgumentParser(f"{self._prog} {name}", **options)
        return self.choices[name]


def _is_option(word: str) -> bool:
    is_number = word[1:].replace(".", "", 1).isdigit()
    return word.startswith("-") and word != "-" and not is_number and " " not in word.split("=")[0]


class ArgumentParser:
    def __init__(
        self,
        prog: str | None = None,
        usage: str | None = None,
        description: str | None = None,
        epilog: str | None = None,
        formatter_class: type = HelpFormatter,
        add_help: bool = True,
        allow_abbrev: bool = True,
        parents: Sequence[ArgumentParser] = (),
    ) -> None:
        self.prog = prog or os.path.basename(sys.argv[0] if sys.argv else "")
        self.usage, self.description, self.epilog = usage, description, epilog
        self.formatter_class, self.allow_abbrev = formatter_class, allow_abbrev
        self._arguments: list[_Argument] = []
        self._defaults: dict[str, Any] = {}
        self._groups: list[_Exclusive] = []
        self._commands: _Commands | None = None
        for parent in parents:
            self._arguments += parent._arguments
            self._groups += parent._groups
            self._defaults.update(parent._defaults)
        if add_help:
            explanation = "show this help message and exit"
            self.add_argument("-h", "--help", action="help", default=SUPPRESS, help=explanation)

    def add_argument(self, *names: str, **options: Any) -> _Argument:
        argument = _Argument(*names, **options)
        self._arguments.append(argument)
        if "default" in options:
            self._defaults.pop(argument.dest, None)
        return argument

    def add_argument_group(self, title: str = "", description: str = "") -> ArgumentParser:
        return self

    def add_mutually_exclusive_group(self, required: bool = False) -> _Exclusive:
        self._groups.append(_Exclusive(self, required))
        return self._groups[-1]

    def add_subparsers(
        self, *, dest: str | None = None, required: bool = False, title: str = "", help: str = ""
    ) -> _Commands:
        self._commands = _Commands(self.prog, dest, required)
        return self._commands

    def set_defaults(self, **defaults: Any) -> None:
        self._defaults.update(defaults)

    def get_default(self, dest: str) -> Any:
        own = [argument.default for argument in self._arguments if argument.dest == dest]
        return self._defaults.get(dest, own[0] if own else None)

    def parse_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        namespace, unknown = self.parse_known_args(args, namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return namespace

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> tuple:
        namespace = Namespace() if namespace is None else namespace
        values = vars(namespace)
        preset = list(values)
        defaults = [(it.dest, self._defaults.get(it.dest, it.default)) for it in self._arguments]
        for name, default in [*defaults, *self._defaults.items()]:
            if default is not SUPPRESS:
                values.setdefault(name, default)
        seen: set[_Argument] = set()
        words = list(sys.argv[1:] if args is None else args)
        unknown = self._read_positionals(self._read_options(words, values, seen), values, seen)
        if self._commands:
            unknown += self._read_command(self._commands, words, values)
        for group in self._groups:
            group._check(seen)
        absent = [argument for argument in self._arguments if argument not in seen]
        if missing := [argument.label for argument in absent if argument.required]:
            self.error(f"the following arguments are required: {', '.join(missing)}")
        given = preset + [argument.dest for argument in seen]
        for argument in absent:
            if argument.dest not in given and isinstance(values.get(argument.dest), str):
                values[argument.dest] = self._convert(argument, values[argument.dest])
        return namespace, unknown

    def _read_options(self, words: list[str], values: dict, seen: set) -> list[tuple[str, bool]]:
        """Takes the words before any command, and returns those that are no options of its own.

        Each comes with whether it can be a positional argument.
        """
        loose = []
        while words and not (self._commands and words[0] in self._commands.choices):
            word = words.pop(0)
            if word == "--":
                return loose + [(words.pop(0), True) for _ in range(len(words))]
            argument, flag, given = self._find(word) if _is_option(word) else (None, "", [])
            if argument is None:
                loose.append((word, not _is_option(word)))
                continue
            if given and not argument.most:
                if flag.startswith("--"):
                    self.error(f"argument {argument.label}: ignored explicit argument {given[0]!r}")
                words.insert(0, "-" + given.pop())
            elif not given:
                while words and len(given) < argument.most and not _is_option(words[0]):
                    given.append(words.pop(0))
            if len(given) < argument.least:
                wanted = {None: "one argument", "+": "at least one argument"}.get(argument.nargs)
                self.error(f"argument {argument.label}: expected {wanted or argument.nargs}")
            self._store(argument, flag, given, values)
            seen.add(argument)
        return loose

    def _read_command(self, commands: _Commands, words: list[str], values: dict) -> list[str]:
        if commands.dest:
            values[commands.dest] = words[0] if words else None
        if not words:
            if commands.required:
                self.error(f"a command is required (choose from {', '.join(commands.choices)})")
            return []
        namespace, unknown = commands.choices[words[0]].parse_known_args(words[1:])
        values.update(vars(namespace))
        return unknown

    def _find(self, word: str) -> tuple[_Argument | None, str, list[str]]:
        """An option, its flag, and any value that is in the same word."""
        flags = {flag: argument for argument in self._arguments for flag in argument.flags}
        name, equals, value = word.partition("=")
        if name not in flags and word[:2] in flags:
            return flags[word[:2]], word[:2], [word[2:]]
        matches = [flag for flag in flags if self.allow_abbrev and flag.startswith(name)]
        if name not in flags and len(matches) > 1:
            self.error(f"ambiguous option: {word} could match {', '.join(matches)}")
        flag = matches[0] if matches and name not in flags else name
        return flags.get(flag), flag, [value] if equals else []

    def _read_positionals(self, loose: list, values: dict, seen: set) -> list[str]:
        places = [place for place, (_, is_positional) in enumerate(loose) if is_positional]
        positionals = [argument for argument in self._arguments if not argument.flags]
        used = 0
        for index, argument in enumerate(positionals):
            left = len(places) - used
            spare = left - sum(later.least for later in positionals[index + 1 :])
            count = min(argument.most, max(spare, argument.least))
            if count > left:
                break
            if count or (argument.nargs == "*" and argument.default is None):
                given = [loose[place][0] for place in places[used : used + count]]
                self._store(argument, "", given, values)
                seen.add(argument)
            used += count
        return [word for place, (word, _) in enumerate(loose) if place not in places[:used]]

    def _store(self, argument: _Argument, flag: str, words: list[str], values: dict) -> None:
        if argument.nargs == "?" and not words and isinstance(argument.const, str):
            words = [argument.const]
        value: Any = [self._convert(argument, word) for word in words]
        for item in value:
            if argument.choices is not None and item not in argument.choices:
                problem = f"{item!r} (choose from {', '.join(map(str, argument.choices))})"
                self.error(f"argument {argument.label}: invalid choice: {problem}")
        if argument.nargs in (None, "?", 0):
            value = value[0] if value else argument.const
        if argument.action == "help":
            self.print_help()
            self.exit()
        elif argument.action == "version":
            print(value.replace("%(prog)s", self.prog))
            self.exit()
        elif argument.action in ("append", "extend"):
            more = [value] if argument.action == "append" else value
            value = [*(values.get(argument.dest) or ()), *more]
        elif argument.action == "count":
            value = (values.get(argument.dest) or 0) + 1
        elif argument.action == BooleanOptionalAction:
            value = not flag.startswith("--no-")
        values[argument.dest] = value

    def _convert(self, argument: _Argument, word: str) -> Any:
        try:
            return argument.type(word)
        except ArgumentTypeError as error:
            problem = str(error)
        except (TypeError, ValueError):
            problem = f"invalid {argument.type.__name__} value: {word!r}"
        return self.error(f"argument {argument.label}: {problem}")

    def format_usage(self) -> str:
        parts = [self.prog]
        for argument in sorted(self._arguments, key=lambda argument: not argument.flags):
            usage = argument.usage(argument.flags[:1])
            parts.append(usage if argument.required else f"[{usage}]")
        if self._commands:
            parts.append(f"{{{','.join(self._commands.choices)}}} ...")
        return f"usage: {self.usage % {'prog': self.prog} if self.usage else ' '.join(parts)}\n"

    def format_help(self) -> str:
        lines = []
        for argument in self._arguments:
            text = argument.help.replace("%(default)s", str(argument.default)).replace("%%", "%")
            if self.formatter_class is ArgumentDefaultsHelpFormatter and argument.action != "help":
                text += f" (default: {argument.default})"
            if argument.help is not SUPPRESS:
                lines.append(f"  {argument.usage(argument.flags):<20}  {text.strip()}".rstrip())
        parts = [self.format_usage().rstrip(), self.description, "\n".join(lines), self.epilog]
        return "\n\n".join(filter(None, parts)) + "\n"

    def print_usage(self, file: Any = None) -> None:
        print(self.format_usage(), end="", file=file)

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)

    def exit(self, status: int = 0, message: str = "") -> None:
        sys.stderr.write(message)
        sys.exit(status)

    def error(self, message: str) -> None:
        self.exit(2, f"{self.format_usage()}{self.prog}: error: {message}\n")
