//! Writes git trees into the cache.

use std::fs;
use std::path::Path;

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::{Entry, EntryKind};

use crate::Error;
use crate::cache::Cache;

pub(crate) fn write_folder(cache: &Cache, folder: &Path) -> Result<ObjectId, Error> {
    let mut tree = Tree::empty();
    for item in fs::read_dir(folder)? {
        let item = item?;
        let (kind, oid) = match item.file_type()? {
            kind if kind.is_dir() => (EntryKind::Tree, write_folder(cache, &item.path())?),
            kind if kind.is_file() => {
                let blob = cache.objects.write_blob(fs::read(item.path())?)?;
                (EntryKind::Blob, blob.detach())
            }
            _ => continue,
        };
        if !oid.is_empty_tree() {
            tree.entries.push(Entry {
                mode: kind.into(),
                filename: item.file_name().to_string_lossy().as_ref().into(),
                oid,
            });
        }
    }
    write(cache, tree)
}

pub(crate) fn set(tree: &mut Tree, name: &str, kind: EntryKind, oid: ObjectId) {
    tree.entries.retain(|entry| entry.filename != name);
    tree.entries.push(Entry {
        mode: kind.into(),
        filename: name.into(),
        oid,
    });
}

pub(crate) fn write(cache: &Cache, mut tree: Tree) -> Result<ObjectId, Error> {
    tree.entries.sort();
    Ok(cache.objects.write_object(tree)?.detach())
}
