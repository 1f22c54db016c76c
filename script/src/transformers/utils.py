"""`transformers.utils`, where scripts also find these."""

from transformers import logging
from transformers.modeling_outputs import ModelOutput

__all__ = ["ModelOutput", "logging"]
