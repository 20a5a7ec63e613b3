//! Telling the sender that a job has ended: a callback as in Standard Webhooks, or a file.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use reqwest::StatusCode;
use sha2::Sha256;
use url::Url;
use xldiff_snapshot::compact_time;

use super::announce::EVENTS;
use super::worker::Worker;
use crate::Service;
use crate::job::{Job, Recipient, Status, time_to};
use crate::net::{Guard, explain};

/// The seconds between attempts, from Standard Webhooks. They also stop when the job expires.
const PAUSES: [u64; 9] = [5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];

/// How long a receiver has to answer.
const TIMEOUT: Duration = Duration::from_secs(15);

impl Service {
    pub(super) async fn notify(&self, job: &Job, worker: &Worker) -> Result<()> {
        let Some(notice) = &job.notice else {
            return Ok(());
        };
        if let Some(wait) = time_to(notice.due) {
            return self.queue.send(job.id, wait).await;
        }
        if notice.attempts > PAUSES.len() {
            return self.close_notice(job).await;
        }
        if let (Recipient::Callback { .. }, Some(queue)) = (&notice.to, &worker.callback_queue) {
            return queue.send(job.id, Duration::ZERO).await;
        }
        worker.rest().await;

        // Claiming the attempt keeps other messages about this job from making it too.
        let mut claimed = false;
        let claim = |job: &mut Job| {
            let same = job
                .notice
                .as_mut()
                .filter(|now| now.attempts == notice.attempts);
            claimed = same.is_some();
            if let Some(notice) = same {
                notice.attempts += 1;
                notice.due = Timestamp::now() + 2 * TIMEOUT;
            }
            claimed
        };
        self.update(job.id, claim).await?;
        self.queue.send(job.id, 2 * TIMEOUT).await?;
        if !claimed {
            return Ok(());
        }

        let sent = match &notice.to {
            Recipient::Callback { url, base_url } => self.call_back(job, url, base_url).await,
            Recipient::Outbox { stem } => self.write_outcome(job, stem).await,
        };
        let Err(error) = sent else {
            return self.close_notice(job).await;
        };
        let attempt = notice.attempts + 1;
        tracing::warn!(job_id = %job.id, attempt, "cannot tell of the job's end: {error:#}");
        let pause = Duration::from_secs(PAUSES.get(notice.attempts).copied().unwrap_or(0));
        let pause = pause.mul_f64(1.0 + fastrand::f64() / 10.0);
        let postpone = |job: &mut Job| {
            let due = Timestamp::now() + pause;
            job.notice.as_mut().map(|notice| notice.due = due).is_some()
        };
        self.update(job.id, postpone).await?;
        self.queue.send(job.id, pause).await
    }

    async fn close_notice(&self, job: &Job) -> Result<()> {
        let closed = self.update(job.id, |job| job.notice.take().is_some());
        closed.await.map(drop)
    }

    async fn call_back(&self, job: &Job, url: &Url, base_url: &str) -> Result<()> {
        let key = self.settings.callback_key.as_deref();
        let key = key.context("CALLBACK_SECRET is not set")?;
        let body = serde_json::to_vec(&self.view(job, Some(base_url)).await?)?;
        let (id, time) = (format!("msg_{}", job.id), Timestamp::now().as_second());
        // The operator chose the URL for approvals, so it may be inside the company.
        let is_operators = EVENTS.contains(&&*job.kind);
        let mut hosts = self.settings.allowed_fetch_hosts.clone();
        hosts.extend(url.host_str().filter(|_| is_operators).map(String::from));
        let guard = Guard::new(&hosts);
        guard.check(url).map_err(|why| anyhow!(why))?;
        let client = guard.client().redirect(reqwest::redirect::Policy::none());
        let request = (client.timeout(TIMEOUT).build()?.post(url.clone()))
            .header("content-type", "application/json")
            .header("webhook-id", &id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", sign(key, &id, time, &body)?)
            .body(body);
        let response = request.send().await;
        let status = response.map_err(|error| anyhow!(explain(error)))?.status();
        // 410 is how a receiver asks to hear no more.
        let settled = status.is_success() || status == StatusCode::GONE;
        ensure!(settled, "the receiver answered {status}");
        Ok(())
    }

    async fn write_outcome(&self, job: &Job, stem: &str) -> Result<()> {
        let outbox = self.outbox.as_ref().context("there is no outbox")?;
        let word = match job.status {
            Status::Success => "success",
            _ => "failed",
        };
        let (time, id) = (compact_time(job.created_at), job.id.to_string());
        let key = format!("{stem}.{time}-{}.{word}.json", &id[..8]);
        let view = self.view(job, None).await?;
        outbox.put(&key, serde_json::to_vec_pretty(&view)?).await
    }
}

fn sign(key: &[u8], id: &str, time: i64, body: &[u8]) -> Result<String> {
    let mut mac = Hmac::<Sha256>::new_from_slice(key)?;
    mac.update(format!("{id}.{time}.").as_bytes());
    mac.update(body);
    let signature = BASE64_STANDARD.encode(mac.finalize().into_bytes());
    Ok(format!("v1,{signature}"))
}
