//! What each user has in the queue and in storage. One process serves them all, and counts from its start.

use std::collections::HashMap;

use anyhow::Result;
use async_trait::async_trait;
use tokio::sync::Mutex;
use xldiff_service::backend::{Usage, Usages};

#[derive(Default)]
pub(crate) struct InMemory(Mutex<HashMap<String, Usage>>);

#[async_trait]
impl Usages for InMemory {
    async fn get(&self, user: &str) -> Result<Option<Usage>> {
        Ok(self.0.lock().await.get(user).cloned())
    }

    async fn replace(&self, user: &str, usage: &Usage) -> Result<bool> {
        let mut all = self.0.lock().await;
        let stored = all.entry(user.to_owned()).or_default();
        let is_next = stored.revision + 1 == usage.revision;
        if is_next {
            *stored = usage.clone();
        }
        Ok(is_next)
    }
}
