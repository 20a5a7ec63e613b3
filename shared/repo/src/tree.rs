//! Writes git trees into the cache.

use std::fs;
use std::path::Path;

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::{Entry, EntryKind};
use xldiff_snapshot::{Manifest, parts};

use crate::Error;
use crate::cache::Cache;

/// A file of more than `most_bytes` is written in parts.
pub(crate) fn write_folder(
    cache: &Cache,
    folder: &Path,
    most_bytes: usize,
) -> Result<ObjectId, Error> {
    let mut tree = Tree::empty();
    for item in fs::read_dir(folder)? {
        let item = item?;
        let name = item.file_name().to_string_lossy().into_owned();
        if item.file_type()?.is_dir() {
            let below = write_folder(cache, &item.path(), most_bytes)?;
            if !below.is_empty_tree() {
                tree.entries.push(new_entry(&name, EntryKind::Tree, below));
            }
        } else if item.file_type()?.is_file() {
            // The manifest marks a folder as a snapshot, so it keeps its name.
            let most_bytes = match name == Manifest::PATH {
                true => usize::MAX,
                false => most_bytes,
            };
            for (name, part) in parts::split(&name, &fs::read(item.path())?, most_bytes) {
                let blob = cache.objects.write_blob(part)?.detach();
                tree.entries.push(new_entry(&name, EntryKind::Blob, blob));
            }
        }
    }
    write(cache, tree)
}

fn new_entry(name: &str, kind: EntryKind, oid: ObjectId) -> Entry {
    Entry {
        mode: kind.into(),
        filename: name.into(),
        oid,
    }
}

pub(crate) fn remove(tree: &mut Tree, name: &str) {
    tree.entries.retain(|entry| entry.filename != name);
}

pub(crate) fn set(tree: &mut Tree, name: &str, kind: EntryKind, oid: ObjectId) {
    remove(tree, name);
    tree.entries.push(new_entry(name, kind, oid));
}

pub(crate) fn set_text(
    cache: &Cache,
    tree: &mut Tree,
    name: &str,
    text: &str,
) -> Result<(), Error> {
    set(
        tree,
        name,
        EntryKind::Blob,
        cache.objects.write_blob(text)?.detach(),
    );
    Ok(())
}

pub(crate) fn write(cache: &Cache, mut tree: Tree) -> Result<ObjectId, Error> {
    tree.entries.sort();
    Ok(cache.objects.write_object(tree)?.detach())
}
