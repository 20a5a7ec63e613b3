//! The queue in SQS. A message's body is a job's id.

use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use aws_sdk_sqs::types::Message;
use aws_sdk_sqs::types::QueueAttributeName::ApproximateNumberOfMessages;
use aws_types::SdkConfig;
use xldiff_service::backend::Queue;
use xldiff_service::job::JobId;

/// The most that SQS allows.
const LONGEST_DELAY: Duration = Duration::from_secs(900);

/// The most messages that SQS gives at once.
const BATCH: i32 = 10;

pub(crate) struct Sqs {
    client: aws_sdk_sqs::Client,
    url: String,
}

impl Sqs {
    pub fn new(aws: &SdkConfig, url: String) -> Self {
        let client = aws_sdk_sqs::Client::new(aws);
        Self { client, url }
    }

    /// A queue's URL and its ARN both end in its name.
    pub fn has_arn(&self, arn: &str) -> bool {
        self.url.rsplit('/').next() == arn.rsplit(':').next()
    }

    /// Some of the messages that wait now. Each comes again later, unless it is deleted.
    pub async fn receive(&self) -> Result<Vec<Message>> {
        let request = self.client.receive_message().queue_url(&self.url);
        let answer = request.max_number_of_messages(BATCH).send().await;
        let answer = answer.context("cannot receive from SQS")?;
        Ok(answer.messages.unwrap_or_default())
    }

    pub async fn delete(&self, message: Message) -> Result<()> {
        let request = self.client.delete_message().queue_url(&self.url);
        let request = request.set_receipt_handle(message.receipt_handle);
        request.send().await.context("cannot delete from SQS")?;
        Ok(())
    }
}

#[async_trait]
impl Queue for Sqs {
    async fn send(&self, job: JobId, delay: Duration) -> Result<()> {
        let seconds = delay.min(LONGEST_DELAY).as_secs_f64().ceil() as i32;
        let request = self.client.send_message().queue_url(&self.url);
        let request = request.message_body(job.to_string()).delay_seconds(seconds);
        request.send().await.context("cannot send to SQS")?;
        Ok(())
    }

    async fn waiting(&self) -> Result<u64> {
        let request = self.client.get_queue_attributes().queue_url(&self.url);
        let answer = request.attribute_names(ApproximateNumberOfMessages).send();
        let all = answer
            .await
            .context("cannot ask SQS")?
            .attributes
            .unwrap_or_default();
        let count = all.get(&ApproximateNumberOfMessages);
        Ok(count.context("SQS gave no count")?.parse()?)
    }
}
