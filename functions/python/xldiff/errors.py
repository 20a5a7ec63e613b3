"""Why a command gave no answer. Each class has the message that the command line would print."""


class Error(Exception):
    """Every exception of xldiff is one of these."""


class OptionsError(Error, ValueError):
    """An option is wrong, or does not fit the others."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file."""


class WorkbookError(Error):
    """A file is no workbook, is damaged, or is past a limit."""


class PasswordError(WorkbookError):
    """A workbook is encrypted, and its password is missing or wrong."""


class PlaceError(Error, LookupError):
    """A sheet, cell, name or label is not in the workbook."""


class SettingsError(Error):
    """A settings file is not valid, or does not fit its workbook."""


class GitError(Error):
    """git could not give a version."""


class ServiceError(Error):
    """A service cannot be reached, or its job failed."""


class RefusedError(Error):
    """The command would lose work, break a rule or show a sensitive value, so it did nothing."""


class WorkbookWarning(UserWarning):
    """The command gave an answer, but there is something to know about it."""
