"""`huggingface_hub.errors`."""


class HFValidationError(ValueError):
    """A name that the hub cannot have, or that would lead out of the cache."""


class HfHubHTTPError(OSError):
    """The hub refused."""


class RepositoryNotFoundError(HfHubHTTPError):
    pass


class GatedRepoError(RepositoryNotFoundError):
    pass


class RevisionNotFoundError(HfHubHTTPError):
    pass


class EntryNotFoundError(Exception):
    pass


class RemoteEntryNotFoundError(HfHubHTTPError, EntryNotFoundError):
    pass


class LocalEntryNotFoundError(FileNotFoundError, EntryNotFoundError):
    pass
