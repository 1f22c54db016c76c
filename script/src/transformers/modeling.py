"""`PreTrainedModel`: a module with a config, that can be loaded and saved."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import _loading
from transformers._checkpoint import save_tensors, stored_tensors
from transformers._repository import Repository
from transformers.configuration_utils import PreTrainedConfig, float_type, read_config

# These choose among kernels or ways of loading, and cannot change a result.
_HINTS = "attn_implementation", "low_cpu_mem_usage", "weights_only"


def model_forward(forward: Callable) -> Callable:
    """Gives a `forward` the arguments that every model takes. Inner models return no tuple."""

    @functools.wraps(forward)
    def call(self: Any, *inputs: Any, return_dict: bool | None = None, **options: Any) -> Any:
        config = self.config
        if options.pop("output_attentions", None) or config.output_attentions:
            raise NotImplementedError(
                "output_attentions is not supported: Lockstep never stores attention's weights"
            )
        if "past_key_values" in options:
            options["cache"] = options.pop("past_key_values")
        if options.get("output_hidden_states") is None:
            options["output_hidden_states"] = config.output_hidden_states
        output = forward(self, *inputs, **options)
        is_dict = config.return_dict if return_dict is None else return_dict
        return output if is_dict else output.to_tuple()

    return call


class PreTrainedModel(nn.Module):
    config_class: Any = PreTrainedConfig
    main_input_name = "input_ids"
    # The attribute in which a model with a head has the one without.
    base_model_prefix = ""
    # The paths of the base model's table of tokens, and of a head's layer that scores them.
    _input_embeddings = _output_embeddings = ""
    # Parts of the names in checkpoints, each with what the modules have in its place.
    _stored_names: tuple[tuple[str, str], ...] = ()

    def __init__(self, config: Any) -> None:
        super().__init__()
        if not isinstance(config, PreTrainedConfig):
            name = type(self).__name__
            raise TypeError(f"{name} takes a config. To load one, call {name}.from_pretrained")
        self.config, self.name_or_path = config, config.name_or_path

    def post_init(self) -> None:
        """Initialises and ties the weights, unless they are about to be loaded."""
        if _loading.draws_weights:
            with torch.no_grad():
                self._initialise(self)
            self.tie_weights()

    init_weights = post_init

    def _initialise(self, module: nn.Module) -> None:
        if "_is_initialised" not in module.__dict__:
            for child in module.children():
                self._initialise(child)
            self._init_weights(module)
            module._is_initialised = True

    def _init_weights(self, module: nn.Module) -> None:
        usual = getattr(self.config, "initializer_factor", 0.02)
        deviation = getattr(self.config, "initializer_range", usual)
        if isinstance(module, (nn.Linear, nn.Conv2d, nn.Embedding)):
            nn.init.normal_(module.weight, std=deviation)
        if isinstance(module, (nn.Linear, nn.Conv2d)) and module.bias is not None:
            nn.init.zeros_(module.bias)
        if isinstance(module, nn.Embedding) and module.padding_idx is not None:
            module.weight[module.padding_idx] = 0

    def _ties(self) -> dict[str, str]:
        """For each parameter that is another one, that one's name."""
        if not self._output_embeddings or not getattr(self.config, "tie_word_embeddings", False):
            return {}
        table = f"{self.base_model_prefix}.{self._input_embeddings}"
        return {f"{self._output_embeddings}.weight": f"{table}.weight"}

    def _tie(self, ties: dict[str, str]) -> None:
        for twin, name in ties.items():
            path, _, last = twin.rpartition(".")
            setattr(self.get_submodule(path), last, self.get_parameter(name))

    def tie_weights(self) -> None:
        self._tie(self._ties())

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        repository = Repository(pretrained_model_name_or_path, options)
        config = options.pop("config", None)
        if not isinstance(config, PreTrainedConfig):
            source = repository if config is None else Repository(config, {})
            config = cls.config_class._load(source, read_config(source), options)
        return cls._load(repository, config, args, options)

    @classmethod
    def _load(cls, repository: Repository, config: Any, args: tuple, options: dict) -> Any:
        if options.pop("quantization_config", None) or getattr(config, "quantization_config", None):
            raise NotImplementedError(
                "quantization_config is not supported in Lockstep: load a GGUF file with gguf_file"
            )
        device = _device_of(options.pop("device_map", None))
        wants_report = options.pop("output_loading_info", False)
        ignores_mismatches = options.pop("ignore_mismatched_sizes", False)
        generation_config = options.pop("generation_config", None)
        checkpoint = stored_tensors(repository, options.pop("use_safetensors", None))

        config = copy.deepcopy(config)
        config._name_or_path = repository.name
        stored_type = next((it.dtype for it in checkpoint.values() if it.dtype), None)
        config.dtype = _dtype_of(options) or config.dtype or stored_type or torch.float32
        with _loading.building(config.dtype, with_weights=False):
            model = cls(config, *args, **_without_hints(options))
        report = _loading.load_weights(model, checkpoint, ignores_mismatches, device)
        if model.can_generate():
            model._load_generation_config(repository, generation_config)
        model.to(device).eval()
        return (model, report) if wants_report else model

    @classmethod
    def _from_config(cls, config: Any, **options: Any) -> Any:
        options.pop("trust_remote_code", None)
        dtype = _dtype_of(options) or config.dtype or torch.get_default_dtype()
        with _loading.building(dtype, with_weights=True):
            return cls(config, **_without_hints(options))

    def save_pretrained(
        self,
        save_directory: Any,
        *,
        state_dict: dict[str, Tensor] | None = None,
        max_shard_size: int | str = "50GB",
        safe_serialization: bool = True,
    ) -> None:
        tensors = dict(self.state_dict() if state_dict is None else state_dict)
        for twin, name in self._ties().items():
            if self.get_parameter(twin) is self.get_parameter(name):
                tensors.pop(twin, None)
        for stored, own in reversed(self._stored_names):
            tensors = {name.replace(own, stored): tensor for name, tensor in tensors.items()}
        save_tensors(tensors, os.fspath(save_directory), max_shard_size)
        self.config.architectures, self.config.dtype = [type(self).__name__], self.dtype
        self.config.save_pretrained(save_directory)
        if self.can_generate():
            self.generation_config.save_pretrained(save_directory)

    @classmethod
    def can_generate(cls) -> bool:
        return hasattr(cls, "generate")

    @property
    def base_model(self) -> Any:
        return getattr(self, self.base_model_prefix, self)

    @property
    def device(self) -> Any:
        return next(self.parameters()).device

    @property
    def dtype(self) -> Any:
        return next(self.parameters()).dtype

    def num_parameters(self, only_trainable: bool = False, exclude_embeddings: bool = False) -> int:
        tables = [it for it in self.modules() if isinstance(it, nn.Embedding)]
        left_out = {id(table.weight) for table in tables if exclude_embeddings}
        counted = [it for it in self.parameters() if it.requires_grad or not only_trainable]
        return sum(it.numel() for it in counted if id(it) not in left_out)

    def get_memory_footprint(self) -> int:
        return sum(tensor.nbytes for tensor in (*self.parameters(), *self.buffers()))

    def gradient_checkpointing_enable(self, gradient_checkpointing_kwargs: Any = None) -> None:
        """As with `torch.utils.checkpoint`, no memory is saved."""

    gradient_checkpointing_disable = gradient_checkpointing_enable

    def get_input_embeddings(self) -> Any:
        if not self._input_embeddings:
            raise NotImplementedError(f"{type(self).__name__} has no input embeddings")
        return self.base_model.get_submodule(self._input_embeddings)

    def set_input_embeddings(self, value: nn.Module) -> None:
        path, _, last = self._input_embeddings.rpartition(".")
        setattr(self.base_model.get_submodule(path), last, value)

    def get_output_embeddings(self) -> Any:
        return self.get_submodule(self._output_embeddings) if self._output_embeddings else None

    def resize_token_embeddings(
        self,
        new_num_tokens: int | None = None,
        pad_to_multiple_of: int | None = None,
        mean_resizing: bool = True,
    ) -> nn.Embedding:
        """New tokens start at the mean of the others, or else at random."""
        table, head = self.get_input_embeddings(), self.get_output_embeddings()
        count = new_num_tokens or table.num_embeddings
        count += -count % (pad_to_multiple_of or 1)
        parameters = [table.weight] if head is None else [table.weight, head.weight, head.bias]
        for parameter in {id(it): it for it in parameters if it is not None}.values():
            old = parameter.detach()
            new = old.new_zeros(max(count - len(old), 0), *old.shape[1:])
            if mean_resizing:
                new += old.float().mean(0).to(old.dtype)
            elif old.ndim == 2:
                new.normal_(0, getattr(self.config, "initializer_range", 0.02))
            parameter.data, parameter.grad = torch.cat([old[:count], new]), None
        table.num_embeddings = self.config.vocab_size = count
        if head is not None:
            head.out_features = count
        return table


def _without_hints(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in _HINTS}


def _dtype_of(options: dict[str, Any]) -> Any:
    legacy = options.pop("torch_dtype", None)
    dtype = options.pop("dtype", None) or legacy
    return None if dtype in (None, "auto") else float_type(dtype)


def _device_of(device_map: Any) -> Any:
    """There is one GPU, so a map can only choose between it and the CPU."""
    if isinstance(device_map, dict):
        if len(set(device_map.values())) != 1:
            raise NotImplementedError("a device_map must name one device in Lockstep")
        device_map = next(iter(device_map.values()))
    if device_map is None:
        return torch.get_default_device()
    is_automatic = device_map in ("auto", "balanced", "balanced_low_0", "sequential")
    return torch.device("cuda:0" if is_automatic else device_map)
