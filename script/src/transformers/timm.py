"""`timm`, which Lockstep lacks. Importing it says what to do instead."""

from transformers import _OTHER_ROADS

raise ModuleNotFoundError(
    f"Lockstep has no timm, though its transformers has ViT and ResNet. {_OTHER_ROADS}"
)
