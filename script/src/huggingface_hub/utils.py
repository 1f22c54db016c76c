"""`huggingface_hub.utils`, where older scripts find the errors."""

from huggingface_hub.errors import *  # noqa: F403
