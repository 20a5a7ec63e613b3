//! What a pivot cache tells the pivots that share it.

use std::collections::BTreeMap;

use xldiff_snapshot::Fields;

/// The definition of a pivot cache, which many pivots may share.
#[derive(Default)]
pub struct Cache {
    pub(super) source: Fields,
    pub(super) fields: Vec<CacheField>,
}

pub(super) struct CacheField {
    pub name: String,
    pub items: Vec<String>,
    /// Its formula or grouping.
    pub definition: Fields,
}

/// By the name of their part.
pub type Caches = BTreeMap<String, Cache>;
