"""The Auto classes, which choose a class by what a checkpoint's files say."""

from __future__ import annotations

from typing import Any

import transformers
from transformers import _FAMILIES, _OTHER_ROADS
from transformers._repository import Repository


def _prefix(model_type: Any, origin: str) -> str:
    """What the names of a family's classes start with."""
    if not isinstance(model_type, str):
        raise ValueError(f"the config of {origin} has no model_type. {_OTHER_ROADS}")
    if model_type not in _FAMILIES:
        raise ValueError(
            f"{origin} is of the family {model_type!r}, and Lockstep's transformers has only "
            f"{', '.join(_FAMILIES)}. {_OTHER_ROADS}"
        )
    return _FAMILIES[model_type][1]


def _load_config(repository: Repository, options: dict[str, Any]) -> Any:
    from transformers.configuration_utils import read_config

    settings = read_config(repository)
    prefix = _prefix(settings.get("model_type"), repository.name)
    return getattr(transformers, f"{prefix}Config")._load(repository, settings, options)


class _Auto:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise OSError(f"call {type(self).__name__}.from_pretrained, and not the class itself")


class AutoConfig(_Auto):
    @staticmethod
    def from_pretrained(pretrained_model_name_or_path: Any, **options: Any) -> Any:
        wants_unused = options.pop("return_unused_kwargs", False)
        config = _load_config(Repository(pretrained_model_name_or_path, options), options)
        return (config, options) if wants_unused else config

    @staticmethod
    def for_model(model_type: str, **settings: Any) -> Any:
        return getattr(transformers, f"{_prefix(model_type, 'the model')}Config")(**settings)


class AutoModel(_Auto):
    # What the name of a family's class for this job may end with.
    _suffixes: tuple[str, ...] = ("Model",)

    @classmethod
    def _class_for(cls, config: Any) -> Any:
        prefix = _prefix(config.model_type, config.name_or_path or "the model")
        family = transformers._module(f"models.{_FAMILIES[config.model_type][0]}")
        for suffix in cls._suffixes:
            if hasattr(family, prefix + suffix):
                return getattr(family, prefix + suffix)
        raise ValueError(
            f"{cls.__name__} has no model for {type(config).__name__} in Lockstep. {_OTHER_ROADS}"
        )

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        repository = Repository(pretrained_model_name_or_path, options)
        config = options.pop("config", None)
        if not hasattr(config, "model_type"):
            config = _load_config(repository if config is None else Repository(config, {}), options)
        return cls._class_for(config)._load(repository, config, args, options)

    @classmethod
    def from_config(cls, config: Any, **options: Any) -> Any:
        return cls._class_for(config)._from_config(config, **options)


class AutoModelForCausalLM(AutoModel):
    _suffixes = "ForCausalLM", "LMHeadModel"


class AutoModelForSeq2SeqLM(AutoModel):
    _suffixes = ("ForConditionalGeneration",)


class AutoModelForMaskedLM(AutoModel):
    _suffixes = ("ForMaskedLM",)


class AutoModelForSequenceClassification(AutoModel):
    _suffixes = ("ForSequenceClassification",)


class AutoModelForTokenClassification(AutoModel):
    _suffixes = ("ForTokenClassification",)


class AutoModelForQuestionAnswering(AutoModel):
    _suffixes = ("ForQuestionAnswering",)


class AutoModelForMultipleChoice(AutoModel):
    _suffixes = ("ForMultipleChoice",)


class AutoModelForImageClassification(AutoModel):
    _suffixes = ("ForImageClassification",)


class AutoTokenizer(_Auto):
    @staticmethod
    def from_pretrained(pretrained_model_name_or_path: Any, **options: Any) -> Any:
        from transformers.tokenization import _families, _files

        repository = Repository(pretrained_model_name_or_path, options)
        settings, config = _files.read_settings(repository), options.pop("config", None)
        name = settings.get("tokenizer_class")
        if not repository.gguf_file:
            config = config.to_dict() if config else repository.settings("config.json", not name)
            family = str(config.get("model_type"))
            name = name or config.get("tokenizer_class")
            if name is None or family == "mistral":
                _prefix(config.get("model_type"), repository.name)
                name = _FAMILIES[family][2]
        chosen = getattr(_families, str(name or "TokenizersBackend").removesuffix("Fast"), None)
        if not isinstance(chosen, type):
            raise ValueError(
                f"{repository.name} has a {name}, which Lockstep lacks. To use its tokenizer.json "
                "as it is, call PreTrainedTokenizerFast.from_pretrained"
            )
        return chosen._load(repository, settings, options)


class AutoImageProcessor(_Auto):
    @staticmethod
    def from_pretrained(pretrained_model_name_or_path: Any, **options: Any) -> Any:
        from transformers import _images

        repository = Repository(pretrained_model_name_or_path, options)
        settings = repository.settings(_images.FILE)
        name = settings.get("image_processor_type") or settings.get("feature_extractor_type")
        if name is None:
            family = repository.settings("config.json").get("model_type")
            _prefix(family, repository.name)
            name = _FAMILIES[family][2]
        own = str(name).removesuffix("Fast").replace("FeatureExtractor", "ImageProcessor")
        if own not in ("ViTImageProcessor", "ConvNextImageProcessor"):
            raise ValueError(
                f"{repository.name} has a {name}, and Lockstep has only ViTImageProcessor and "
                "ConvNextImageProcessor. Prepare the pictures with torchvision.transforms"
            )
        return getattr(_images, own)._load(settings, options)
