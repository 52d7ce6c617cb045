"""The failures that a user can fix."""


class SceneReasoningError(Exception):
    """Its message names the cause and the fix, and is shown without a traceback."""


class SettingsError(SceneReasoningError):
    """A setting or a file of settings is wrong."""


class SensorError(SceneReasoningError):
    """A bag, a message or a calibration cannot be used."""


class StoreError(SceneReasoningError):
    """The store cannot be opened, read or written."""


class DamagedStoreError(StoreError):
    """SQLite found a page of the store damaged."""


class ModelError(SceneReasoningError):
    """A pretrained model cannot be loaded."""


class TruthError(SceneReasoningError):
    """A truth file is wrong, or does not fit its bags."""


class WordingError(SceneReasoningError):
    """A description or a watch was not understood."""
