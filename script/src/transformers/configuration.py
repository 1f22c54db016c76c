"""`PreTrainedConfig`: a model's sizes and settings, which `config.json` holds."""

from __future__ import annotations

import copy
from typing import Any

import torch
import transformers
from transformers._repository import Repository, json_text, read_json, write_text

# A file that lies must not keep us building modules or labels for hours.
MAX_LAYERS, MAX_LABELS = 1000, 1 << 20

_COMMON = {
    "architectures": None,
    "output_hidden_states": False,
    "output_attentions": False,
    "return_dict": True,
    "dtype": None,
    "chunk_size_feed_forward": 0,
    "is_encoder_decoder": False,
    "id2label": None,
    "label2id": None,
    "problem_type": None,
    "_name_or_path": "",
}
_PROBLEMS = None, "regression", "single_label_classification", "multi_label_classification"
_FLOATS = "float16", "bfloat16", "float32", "float64"


def read_config(repository: Repository) -> dict[str, Any]:
    """The settings of a repository's model, under the names of `config.json`."""
    if repository.gguf_file:
        return repository.gguf().config()
    return repository.settings("config.json")


def float_type(dtype: Any) -> Any:
    """One of torch's floating-point types, from itself or from its name."""
    name = str(dtype).removeprefix("torch.")
    if name not in _FLOATS:
        raise ValueError(f"a model's dtype must be one of {', '.join(_FLOATS)}, not {dtype!r}")
    return getattr(torch, name)


class PreTrainedConfig:
    model_type = ""
    # Other names for settings.
    attribute_map: dict[str, str] = {}
    # A family's settings. A value must be of its default's kind.
    _defaults: dict[str, Any] = {}

    def __init__(self, **settings: Any) -> None:
        self.__dict__.update(copy.deepcopy({**_COMMON, **self._defaults}))
        legacy_dtype, labels = settings.pop("torch_dtype", None), settings.pop("num_labels", None)
        for name in ("model_type", "transformers_version"):
            settings.pop(name, None)
        for name, value in settings.items():
            if name.startswith("__") or callable(getattr(type(self), name, None)):
                raise ValueError(f"{name} cannot be a setting of {type(self).__name__}")
            self._check_kind(self.attribute_map.get(name, name), value)
            setattr(self, name, value)
        if dtype := self.__dict__["dtype"] or legacy_dtype:
            self.dtype = float_type(dtype)
        if self.problem_type not in _PROBLEMS:
            raise ValueError(f"problem_type must be one of {_PROBLEMS}, not {self.problem_type!r}")
        if names := self.__dict__["id2label"]:
            if not isinstance(names, dict) or not all(str(key).isdigit() for key in names):
                raise ValueError("id2label must be a dict from numbers to names")
            self.id2label = {int(key): name for key, name in names.items()}
        if labels is not None or not names:
            self.num_labels = 2 if labels is None else labels
        self._complete()

    def _complete(self) -> None:
        """Works out the settings that follow from others."""

    def _check_kind(self, name: str, value: Any) -> None:
        default = self._defaults.get(name)
        if name.endswith("_token_id") or default is None:
            return
        if type(default) is int:
            is_right, wanted = type(value) is int and 0 <= value < 1 << 31, "a size"
        elif type(default) is float:
            is_right, wanted = type(value) in (int, float), "a number"
        elif type(default) is list:
            is_right, wanted = isinstance(value, (list, tuple)), "a list"
        else:
            is_right, wanted = type(value) is type(default), f"a {type(default).__name__}"
        if not is_right:
            raise ValueError(f"{name} of {type(self).__name__} must be {wanted}, not {value!r}")

    def _require(self, name: str, least: int = 1, most: int = (1 << 31) - 1) -> None:
        value = getattr(self, name)
        if type(value) is not int or not least <= value <= most:
            raise ValueError(f"{name} must be an integer from {least} to {most}, not {value!r}")

    def _padding_row(self) -> int | None:
        """The row of the table of tokens that stays zero, if one does."""
        if self.pad_token_id is not None:
            self._require("pad_token_id", -self.vocab_size, self.vocab_size - 1)
        return self.pad_token_id

    def _require_multiple(self, name: str, of: str) -> None:
        self._require(name)
        self._require(of)
        if getattr(self, name) % getattr(self, of):
            sizes = f"{name} ({getattr(self, name)}) must be a multiple of {of}"
            raise ValueError(f"{sizes} ({getattr(self, of)})")

    def _refuse_unless(self, **supported: Any) -> None:
        for name, value in supported.items():
            if (found := getattr(self, name, None)) and found != value:
                raise NotImplementedError(
                    f"Lockstep's {self.model_type} does not support {name}={found!r}"
                )

    def __getattr__(self, name: str) -> Any:
        if name in self.attribute_map:
            return getattr(self, self.attribute_map[name])
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, self.attribute_map.get(name, name), value)

    @property
    def num_labels(self) -> int:
        return len(self.id2label)

    @num_labels.setter
    def num_labels(self, count: int) -> None:
        if type(count) is not int or not 0 <= count <= MAX_LABELS:
            raise ValueError(f"num_labels must be from 0 to {MAX_LABELS}, not {count!r}")
        if self.id2label is None or len(self.id2label) != count:
            self.id2label = {number: f"LABEL_{number}" for number in range(count)}
            self.label2id = {label: number for number, label in self.id2label.items()}

    name_or_path = property(lambda self: self._name_or_path)
    torch_dtype = property(lambda self: self.dtype)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **options: Any) -> Any:
        wants_unused = options.pop("return_unused_kwargs", False)
        repository = Repository(pretrained_model_name_or_path, options)
        config = cls._load(repository, read_config(repository), options)
        return (config, options) if wants_unused else config

    @classmethod
    def _load(cls, repository: Repository, settings: dict[str, Any], options: dict) -> Any:
        """Takes out of `options` those that are settings, which override the file's."""
        known = {*_COMMON, *cls._defaults, *cls.attribute_map, *settings, *vars(cls())}
        known.update(("num_labels", "torch_dtype", "rope_scaling", "rope_theta"))
        changes = {name: options.pop(name) for name in list(options) if name in known}
        if "torch_dtype" in changes:
            changes["dtype"] = changes.pop("torch_dtype")
        if changes.get("dtype") == "auto":
            del changes["dtype"]
        if "id2label" in changes and "num_labels" not in changes:
            changes["num_labels"] = None
        return cls(**{**settings, **changes, "_name_or_path": repository.name})

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **changes: Any) -> Any:
        return cls(**{**config_dict, **changes})

    @classmethod
    def from_json_file(cls, json_file: Any) -> Any:
        return cls(**read_json(json_file))

    def update(self, config_dict: dict[str, Any]) -> None:
        for name, value in config_dict.items():
            setattr(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        dtype = self.dtype and str(self.dtype).removeprefix("torch.")
        settings = copy.deepcopy({**self.__dict__, "dtype": dtype})
        settings.update(model_type=self.model_type, transformers_version=transformers.__version__)
        return settings

    def to_diff_dict(self) -> dict[str, Any]:
        """Without the settings that every family has, where those have their usual values."""
        usual = {**vars(PreTrainedConfig()), "_name_or_path": self._name_or_path}
        return {
            name: value
            for name, value in self.to_dict().items()
            if name not in usual or name in self._defaults or value != usual[name]
        }

    def to_json_string(self, use_diff: bool = True) -> str:
        return json_text(self.to_diff_dict() if use_diff else self.to_dict())

    def save_pretrained(self, save_directory: Any) -> None:
        write_text(save_directory, "config.json", self.to_json_string())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PreTrainedConfig) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.to_json_string()}"


PretrainedConfig = PreTrainedConfig
