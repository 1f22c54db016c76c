"""Chat templates. The host renders them, in the module that has the tokenizers."""

from __future__ import annotations

import json
import re
from typing import Any

from tokenizers import _C

# Shows where a message ends in the text, and by its space whether the template trims messages.
_MARK = "\U0010fffd "


class TemplateError(ValueError):
    pass


def chosen_template(templates: Any, wanted: str | None, has_tools: bool) -> str:
    """A tokenizer has one template, or several by name. `wanted` is a name, or a template."""
    if isinstance(templates, list):
        templates = {entry["name"]: entry["template"] for entry in templates}
    if not isinstance(templates, dict):
        templates = {"default": templates}
    if wanted is not None:
        return templates.get(wanted, wanted)
    if template := (has_tools and templates.get("tool_use")) or templates.get("default"):
        return template
    raise ValueError("this tokenizer has no chat_template: set one, or pass one as an argument")


def render(template: str, variables: dict[str, Any], continues: bool) -> str:
    """With `continues`, the text stops where the last message's does, for the model to go on."""
    if any(map(callable, variables["tools"] or ())):
        raise NotImplementedError("a tool must be a JSON schema in Lockstep, and not a function")
    if "endgeneration" in template:  # These tags only mark what the assistant says.
        template = re.sub(r"(\{%[-+]?\s*)generation(\s*[-+]?%\})", r"\1if true\2", template)
        template = re.sub(r"(\{%[-+]?\s*)endgeneration(\s*[-+]?%\})", r"\1endif\2", template)
    if continues:
        *earlier, last = variables["messages"]
        marked = {**last, "content": _with_mark(last["content"])}
        variables = {**variables, "messages": [*earlier, marked]}
    request = {
        "template": template,
        "variables": json.dumps(variables, ensure_ascii=False),
        "now": _now() if "strftime_now" in template else {},
    }
    try:
        text = _C.ask({"render": request})
    except ValueError as error:
        raise TemplateError(str(error)) from None
    return _up_to_mark(text) if continues else text


def _now() -> dict[str, str]:
    from datetime import datetime

    now = datetime.now()
    return {directive: now.strftime(f"%{directive}") for directive in "aAbBdHIjmMpSyY%"}


def _with_mark(content: Any) -> Any:
    """A message's content is a text, or parts of which some are texts."""
    if isinstance(content, str):
        return content + _MARK
    last = max(at for at, part in enumerate(content) if "text" in part)
    return [*content[:last], {**content[last], "text": content[last]["text"] + _MARK}]


def _up_to_mark(text: str) -> str:
    before, found, after = text.rpartition(_MARK.rstrip())
    if not found:
        raise ValueError("continue_final_message is set, but the template changed that message")
    return before if after.startswith(" ") else before.rstrip()
