//! A workbook put under `drop/` becomes an extract job, whose outcome appears under `outcomes/`.

use anyhow::Result;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use xldiff_service::job::{Failure, FailureCode, JobId, Recipient};
use xldiff_service::request::{Channel, Extract, Input, InputLocation, Origin, Request, Work};
use xldiff_service::{Caller, NewJob};

use crate::Backend;

const DROP: &str = "drop/";
const OUTCOMES: &str = "outcomes/";

/// Leaves room in S3's 1,024 bytes for what follows the stem of an outcome's key.
const LONGEST_STEM: usize = 970;

#[derive(Deserialize)]
pub struct S3Event {
    #[serde(rename = "Records", default)]
    records: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    s3: Change,
    #[serde(default)]
    request_parameters: Sender,
}

#[derive(Default, Deserialize)]
struct Sender {
    #[serde(rename = "sourceIPAddress", default)]
    address: String,
}

#[derive(Deserialize)]
struct Change {
    bucket: Bucket,
    object: Object,
}

#[derive(Deserialize)]
struct Bucket {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object {
    /// Encoded as in a form: a space is `+`.
    key: String,
    #[serde(default)]
    size: u64,
    version_id: Option<String>,
    sequencer: Option<String>,
}

/// Folders, and what Excel, LibreOffice, macOS and Windows leave beside a workbook.
fn is_litter(filename: &str) -> bool {
    let name = filename.to_lowercase();
    name.is_empty()
        || name.starts_with("~$")
        || name.starts_with('.')
        || name.ends_with(".tmp")
        || ["thumbs.db", "desktop.ini"].contains(&name.as_str())
}

impl Backend {
    /// An error fails the invocation, so that Lambda tries it again.
    pub async fn take_drops(&self, event: S3Event) -> Result<()> {
        for record in event.records {
            self.take_drop(record).await?;
        }
        Ok(())
    }

    async fn take_drop(&self, record: Record) -> Result<()> {
        let Change { bucket, object } = &record.s3;
        let key = object.key.replace('+', " ");
        let key = percent_decode_str(&key).decode_utf8_lossy();
        let filename = key.rsplit('/').next().unwrap_or_default();
        let Some(path) = key.strip_prefix(DROP).filter(|_| !is_litter(filename)) else {
            return Ok(());
        };
        let write = (&bucket.name, &key, &object.version_id, &object.sequencer);
        let id = JobId::of_event(&serde_json::to_string(&write)?);
        if self
            .service
            .jobs
            .get(id)
            .await?
            .is_some_and(|job| job.has_ended() && job.notice.is_none())
        {
            return Ok(());
        }
        let stem = format!(
            "{OUTCOMES}{}",
            &path[..path.floor_char_boundary(LONGEST_STEM)]
        );
        let notify = Recipient::Outbox { stem };
        let caller = Caller {
            address: record.request_parameters.address,
            forwarded_for: None,
        };

        let request = match self.request_for(path, filename, object) {
            Ok(request) => request,
            Err(failure) => return self.service.refuse(id, failure, notify, &caller).await,
        };
        let (version, to) = (object.version_id.as_deref(), id.input_key(0));
        if !self
            .blobs
            .copy_from(&bucket.name, &key, version, &to)
            .await?
        {
            let failure = FailureCode::NotFound.because("the file was deleted before it was read");
            return self.service.refuse(id, failure, notify, &caller).await;
        }
        let new = NewJob {
            id,
            request,
            notify: Some(notify),
            caller,
        };
        self.service.accept(new).await
    }

    fn request_for(&self, path: &str, filename: &str, object: &Object) -> Result<Request, Failure> {
        let settings = &self.service.settings;
        let limit = settings.max_upload_bytes;
        if object.size > limit {
            let why = format!("the file is over MAX_UPLOAD_BYTES ({limit})");
            return Err(FailureCode::InvalidInput.because(why));
        }
        let origin = Origin {
            origin_path: Some(path.to_owned()),
            ..Origin::default()
        };
        let mut extract = Extract::new(origin, filename)?;
        extract.sequencer = object.sequencer.clone();
        (extract.comes_from, extract.assess) = (Channel::Drop, true);
        let input = Input {
            name: None,
            source: InputLocation::Stored,
            filename: filename.to_owned(),
            password: None,
        };
        let mut request = Request::new(Work::Extract(Box::new(extract)), vec![input]);
        request.include_evaluated = settings.include_evaluated_default;
        Ok(request)
    }
}
