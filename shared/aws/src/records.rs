//! Job records and users' usage in DynamoDB. The table's TTL deletes the jobs, in its own time.

use anyhow::{Context, Result};
use async_trait::async_trait;
use aws_sdk_dynamodb::operation::put_item::PutItemError;
use aws_sdk_dynamodb::operation::put_item::builders::PutItemFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue::{N, S};
use aws_types::SdkConfig;
use xldiff_service::backend::{JobRecords, Usage, Usages};
use xldiff_service::job::{Job, JobId};

pub(crate) struct Table {
    client: aws_sdk_dynamodb::Client,
    name: String,
}

impl Table {
    pub fn new(aws: &SdkConfig, name: String) -> Self {
        let client = aws_sdk_dynamodb::Client::new(aws);
        Self { client, name }
    }

    async fn record(&self, id: String) -> Result<Option<String>> {
        let request = (self.client.get_item().table_name(&self.name))
            .key("id", S(id))
            .consistent_read(true);
        let found = request.send().await.context("cannot read from DynamoDB")?;
        Ok(found
            .item()
            .and_then(|item| item.get("record")?.as_s().ok())
            .cloned())
    }

    fn put(&self, job: &Job) -> Result<PutItemFluentBuilder> {
        Ok((self.client.put_item().table_name(&self.name))
            .item("id", S(job.id.to_string()))
            .item("revision", N(job.revision.to_string()))
            .item("expires_at", N(job.expires_at.as_second().to_string()))
            .item("record", S(serde_json::to_string(job)?)))
    }
}

/// Whether the write's condition held.
async fn send(put: PutItemFluentBuilder) -> Result<bool> {
    match put.send().await.map_err(|error| error.into_service_error()) {
        Err(PutItemError::ConditionalCheckFailedException(_)) => Ok(false),
        result => result.map(|_| true).context("cannot write to DynamoDB"),
    }
}

#[async_trait]
impl JobRecords for Table {
    async fn create(&self, job: &Job) -> Result<bool> {
        send(
            self.put(job)?
                .condition_expression("attribute_not_exists(id)"),
        )
        .await
    }

    async fn get(&self, id: JobId) -> Result<Option<Job>> {
        self.record(id.to_string())
            .await?
            .map(|json| Job::from_json(&json))
            .transpose()
    }

    async fn replace(&self, job: &Job) -> Result<bool> {
        let put = (self.put(job)?.condition_expression("revision = :before"))
            .expression_attribute_values(":before", N((job.revision - 1).to_string()));
        send(put).await
    }
}

#[async_trait]
impl Usages for Table {
    async fn get(&self, user: &str) -> Result<Option<Usage>> {
        let record = self.record(format!("user:{user}")).await?;
        Ok(record.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    async fn replace(&self, user: &str, usage: &Usage) -> Result<bool> {
        let put = (self.client.put_item().table_name(&self.name))
            .item("id", S(format!("user:{user}")))
            .item("revision", N(usage.revision.to_string()))
            .item("record", S(serde_json::to_string(usage)?))
            .condition_expression("attribute_not_exists(id) OR revision = :before")
            .expression_attribute_values(":before", N((usage.revision - 1).to_string()));
        send(put).await
    }
}
