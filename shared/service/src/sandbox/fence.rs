//! Keeps the child, and the converter that it starts, from other jobs' files, with Linux's Landlock.

use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};

/// A kernel with an older version enforces what it can, and one with none enforces nothing.
const VERSION: ABI = ABI::V3;

/// Programs need these to start. Landlock itself keeps the entries of other processes in `/proc` closed.
const READABLE: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/share",
    "/proc",
    "/sys",
    "/dev/urandom",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/libreoffice",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/var/cache/fontconfig",
    "/var/lib/libreoffice",
    "/var/spool/libreoffice",
];

/// Holds for this thread, and for all that it starts. The job's folder is the current one.
pub(super) fn raise(converter: Option<&Path>) -> Result<(), RulesetError> {
    // LibreOffice is `program/soffice` in the folder where it is installed. Any other converter is one file.
    let converter = converter.and_then(|it| it.canonicalize().ok());
    let program = converter
        .as_deref()
        .and_then(Path::parent)
        .filter(|it| it.ends_with("program"));
    let installed = program.and_then(Path::parent).or(converter.as_deref());
    // Lambda refuses the call that gives up new privileges, but a process under its filter has done so already.
    let has_given_up =
        std::fs::read_to_string("/proc/self/status").is_ok_and(|it| it.contains("NoNewPrivs:\t1"));
    Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(
            [".", "/dev/null"],
            AccessFs::from_all(VERSION),
        ))?
        .add_rules(path_beneath_rules(
            READABLE.iter().map(Path::new).chain(installed),
            AccessFs::from_read(VERSION),
        ))?
        // LibreOffice does not start without its socket, and cannot be told to put that elsewhere.
        .add_rules(path_beneath_rules(
            ["/tmp"],
            AccessFs::MakeSock | AccessFs::RemoveFile,
        ))?
        .no_new_privs(!has_given_up)
        .restrict_self()
        .map(drop)
}
