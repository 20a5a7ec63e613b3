//! Job records and the queue, in one SQLite file.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};
use tokio::sync::Notify;
use xldiff_service::backend::{JobRecords, Queue};
use xldiff_service::job::{Job, JobId, Status};

/// Step `n` takes the schema from `user_version` n to n + 1. A step that was released never changes.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE jobs (
        id TEXT PRIMARY KEY,
        revision INTEGER NOT NULL,
        waiting INTEGER NOT NULL,
        expires_at INTEGER NOT NULL, -- milliseconds since 1970, as is `due`
        record TEXT NOT NULL
    );
    CREATE INDEX jobs_waiting ON jobs (waiting) WHERE waiting;
    CREATE INDEX jobs_by_expiry ON jobs (expires_at);
    CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, due INTEGER NOT NULL);
    CREATE INDEX queue_by_due ON queue (due);
"];

/// No worker outlives its server, so its jobs need not wait for their leases to run out. A server
/// that died while accepting a job may have left it without a message.
const RECOVER: &str = "
    UPDATE jobs SET record = json_set(record, '$.lease', NULL)
    WHERE id IN (SELECT job FROM queue) AND record ->> '$.lease' IS NOT NULL;
    INSERT INTO queue (job, due)
    SELECT id, 0 FROM jobs WHERE waiting AND id NOT IN (SELECT job FROM queue);
";

#[derive(Clone)]
pub(crate) struct Database {
    writer: Arc<Mutex<Connection>>,
    /// Polls do not wait for a write to reach the disk.
    reader: Arc<Mutex<Connection>>,
    pub sent: Arc<Notify>,
}

#[derive(Clone, Copy)]
pub(crate) struct Message {
    pub id: i64,
    pub job: JobId,
    pub due: Timestamp,
    pub starts_extract: bool,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut writer = Connection::open(path)?;
            writer.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
            )?;
            migrate(&mut writer)?;
            writer.execute_batch(RECOVER)?;
            anyhow::Ok(Self {
                writer: Arc::new(Mutex::new(writer)),
                reader: Arc::new(Mutex::new(Connection::open(path)?)),
                sent: Arc::default(),
            })
        };
        open().with_context(|| format!("cannot open the job database {}", path.display()))
    }

    /// The message that is due first, of those that are not `passed_over`. It stays until it is deleted.
    pub async fn peek(
        &self,
        passed_over: Vec<i64>,
        with_extracts: bool,
    ) -> Result<Option<Message>> {
        let sql = "
            SELECT queue.id, job, due, waiting IS 1 AND record ->> '$.kind' = 'extract' AS starts_extract
            FROM queue LEFT JOIN jobs ON jobs.id = job
            WHERE queue.id NOT IN (SELECT value FROM json_each(?1)) AND (?2 OR NOT starts_extract)
            ORDER BY due, queue.id LIMIT 1";
        let arguments = (serde_json::to_string(&passed_over)?, with_extracts);
        on(&self.reader, move |db| {
            let mut rows = db.prepare(sql)?;
            let mut rows = rows.query_and_then(arguments, |row| {
                Ok(Message {
                    id: row.get(0)?,
                    job: row.get::<_, String>(1)?.parse()?,
                    due: Timestamp::from_millisecond(row.get(2)?)?,
                    starts_extract: row.get(3)?,
                })
            })?;
            rows.next().transpose()
        })
        .await
    }

    pub async fn delete_message(&self, id: i64) -> Result<()> {
        let delete = move |db: &Connection| Ok(db.execute("DELETE FROM queue WHERE id = ?", [id])?);
        on(&self.writer, delete).await.map(drop)
    }

    /// Deletes the jobs that have expired, and returns their ids.
    pub async fn delete_expired(&self) -> Result<Vec<JobId>> {
        on(&self.writer, |db| {
            let mut rows = db.prepare("DELETE FROM jobs WHERE expires_at <= ? RETURNING id")?;
            let now = [Timestamp::now().as_millisecond()];
            let ids = rows.query_and_then(now, |row| Ok(row.get::<_, String>(0)?.parse()?));
            ids?.collect()
        })
        .await
    }

    /// Runs a statement over a job's id, revision, waiting, expires_at and record.
    async fn store(&self, sql: &'static str, job: &Job) -> Result<bool> {
        let row = (
            job.id.to_string(),
            i64::try_from(job.revision)?,
            job.status == Status::Queued,
            job.expires_at.as_millisecond(),
            serde_json::to_string(job)?,
        );
        on(&self.writer, move |db| Ok(db.execute(sql, row)? == 1)).await
    }
}

fn migrate(db: &mut Connection) -> Result<()> {
    let change = db.transaction()?;
    let version: u32 = change.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version as usize <= MIGRATIONS.len(),
        "a newer xldiff wrote it; upgrade this one"
    );
    for (reached, step) in (1u32..).zip(MIGRATIONS).skip(version as usize) {
        change.execute_batch(step)?;
        change.pragma_update(None, "user_version", reached)?;
    }
    Ok(change.commit()?)
}

async fn on<T: Send + 'static>(
    connection: &Arc<Mutex<Connection>>,
    work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
) -> Result<T> {
    let connection = Arc::clone(connection);
    let locked = move || work(&connection.lock().unwrap_or_else(PoisonError::into_inner));
    let result = tokio::task::spawn_blocking(locked).await?;
    result.map_err(|error| {
        let cause = error.downcast_ref::<rusqlite::Error>();
        match cause.and_then(rusqlite::Error::sqlite_error_code) {
            Some(rusqlite::ErrorCode::DiskFull) => {
                std::io::Error::new(std::io::ErrorKind::StorageFull, error).into()
            }
            _ => error,
        }
    })
}

#[async_trait]
impl JobRecords for Database {
    async fn create(&self, job: &Job) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO jobs VALUES (?1, ?2, ?3, ?4, ?5)";
        self.store(sql, job).await
    }

    async fn get(&self, id: JobId) -> Result<Option<Job>> {
        on(&self.reader, move |db| {
            let sql = "SELECT record FROM jobs WHERE id = ?";
            let record = db.query_row(sql, [id.to_string()], |row| row.get::<_, String>(0));
            record
                .optional()?
                .map(|json| Job::from_json(&json))
                .transpose()
        })
        .await
    }

    async fn replace(&self, job: &Job) -> Result<bool> {
        let sql = "UPDATE jobs SET revision = ?2, waiting = ?3, expires_at = ?4, record = ?5
                   WHERE id = ?1 AND revision = ?2 - 1";
        self.store(sql, job).await
    }
}

#[async_trait]
impl Queue for Database {
    async fn send(&self, job: JobId, delay: Duration) -> Result<()> {
        let due = (Timestamp::now() + delay).as_millisecond();
        let sql = "INSERT INTO queue (job, due) VALUES (?, ?)";
        let insert = move |db: &Connection| Ok(db.execute(sql, params![job.to_string(), due])?);
        on(&self.writer, insert).await?;
        self.sent.notify_one();
        Ok(())
    }

    async fn waiting(&self) -> Result<u64> {
        let sql = "SELECT count(*) FROM jobs WHERE waiting";
        let count = |db: &Connection| Ok(db.query_row(sql, [], |row| row.get::<_, u32>(0))?);
        on(&self.reader, count).await.map(u64::from)
    }
}
