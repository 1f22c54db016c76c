"""Where `from_pretrained` finds its files: a folder, or a repository on the hub."""

from __future__ import annotations

import json
import os
import os.path
from typing import Any

_HUB_OPTIONS = "cache_dir", "force_download", "local_files_only", "revision", "token"


class Repository:
    def __init__(self, name: Any, options: dict[str, Any]) -> None:
        """Takes out of `options` those that say where the files are."""
        self.name = os.fspath(name)
        self._subfolder = options.pop("subfolder", None) or ""
        self._hub_options = {key: options.pop(key) for key in _HUB_OPTIONS if key in options}
        self._wants_remote_code = options.pop("trust_remote_code", None)
        self._paths: dict[str, str | None] = {}
        self._absences: dict[str, str] = {}
        self.gguf_file = options.pop("gguf_file", None)
        self._gguf: Any = None
        self._is_folder = os.path.isdir(self.name)
        if not self._is_folder and (
            self.name.startswith((".", "~"))
            or os.path.isabs(self.name)
            or os.path.isfile(self.name)
        ):
            raise OSError(f"{self.name} is not a folder, or the name of a model on the hub")

    def find(self, file: str) -> str | None:
        """The path of a file that need not exist."""
        if file not in self._paths:
            self._paths[file] = self._look_for(file)
        return self._paths[file]

    def _look_for(self, file: str) -> str | None:
        if {"", ".", ".."} & set(file.split("/")) or "\\" in file or ":" in file:
            raise OSError(f"{self.name} names the file {file!r}, which is outside its folder")
        if self._is_folder:
            path = os.path.join(self.name, self._subfolder, file)
            return path if os.path.isfile(path) else None

        from huggingface_hub import errors, hf_hub_download

        try:
            return hf_hub_download(self.name, file, subfolder=self._subfolder, **self._hub_options)
        except errors.LocalEntryNotFoundError as error:
            self._absences[file] = str(error)
        except errors.EntryNotFoundError:
            pass
        return None

    def path(self, file: str) -> str:
        if path := self.find(file):
            return path
        raise self.lacks(file)

    def lacks(self, *files: str) -> OSError:
        """The error for when none of these was found."""
        causes = [self._absences[file] for file in files if file in self._absences]
        return OSError(causes[0] if causes else f"{self.name} has no {' or '.join(files)}")

    def gguf(self) -> Any:
        """The file that `gguf_file` names, which may also be a path of its own."""
        from transformers.gguf._file import GgufFile

        name = os.fspath(self.gguf_file)
        self._gguf = self._gguf or GgufFile(name if os.path.isfile(name) else self.path(name))
        return self._gguf

    def text(self, file: str) -> str:
        return read_text(self.path(file))

    def settings(self, file: str, required: bool = True) -> dict[str, Any]:
        """The object in a JSON file."""
        if not required and self.find(file) is None:
            return {}
        settings = read_json(self.path(file))
        if self._wants_remote_code and settings.get("auto_map"):
            raise NotImplementedError(
                f"{self.name} has code of its own, and Lockstep never runs remote code. Leave out "
                "trust_remote_code to use the built-in classes, or export the model"
            )
        return settings


def read_text(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise OSError(f"{path} is not UTF-8 text") from None


def read_json(path: str) -> dict[str, Any]:
    # Tokenizers say that they have no limit with int(1e30), which is past our integers.
    text = read_text(path).replace("1000000000000000019884624838656", "1e30")
    try:
        settings = json.loads(text)
    except (ValueError, OverflowError, RecursionError) as error:
        raise OSError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(settings, dict):
        raise OSError(f"{path} must hold a JSON object, not a {type(settings).__name__}")
    return settings


def json_text(settings: dict[str, Any]) -> str:
    return json.dumps(settings, indent=2, sort_keys=True) + "\n"


def write_text(folder: Any, file: str, text: str) -> str:
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, file)
    with open(path, "w", encoding="utf-8") as output:
        output.write(text)
    return path


def refuse_unknown(function: str, options: dict[str, Any]) -> None:
    if options:
        raise TypeError(f"{function} does not support {', '.join(options)} in Lockstep")
