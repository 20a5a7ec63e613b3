//! Writes a sheet's part one row at a time.

use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};
use std::{io, mem};

use crate::{Effort, PackedPart, PartWriter};

use super::Result;
use super::row_reader::{CHUNK, RowReader};
use crate::xml::Element;

/// Writes a frame around the rows that are put into `xml`.
pub struct RowWriter {
    part: Compressor,
    pub xml: String,
    tail: String,
}

impl RowWriter {
    pub fn new(part: &str, mut frame: Element, effort: Effort) -> Result<Self> {
        // No XML can hold this character.
        const ROWS: &str = "\0";
        if let Some(rows) = frame.child_mut("sheetData") {
            rows.text = ROWS.to_owned();
        }
        let document = frame.to_document();
        let (head, tail) = document.split_once(ROWS).unwrap_or((&document, ""));
        Ok(Self {
            part: Compressor::Idle(Box::new(PartWriter::new(part, effort)?)),
            xml: head.to_owned(),
            tail: tail.to_owned(),
        })
    }

    /// Another frame around the same rows.
    pub fn with_rows_of(mut rows: RowReader, part: &str, frame: Element) -> Result<PackedPart> {
        let mut out = Self::new(part, frame, Effort::Quick)?;
        while let Some(row) = rows.next_row()? {
            out.xml += &row.xml;
            out.flush_if_full()?;
        }
        out.finish()
    }

    /// Call it after each row. What is flushed is compressed on another thread, while the next rows are made.
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.xml.len() < CHUNK {
            return Ok(());
        }
        let xml = mem::replace(&mut self.xml, String::with_capacity(2 * CHUNK));
        let mut part = self.part.take()?;
        let compress = move || part.write(xml.as_bytes()).map(|()| part);
        // A browser gives WebAssembly no threads.
        self.part = match cfg!(target_arch = "wasm32") {
            true => Compressor::Idle(compress()?),
            false => Compressor::Busy(thread::Builder::new().spawn(compress)?),
        };
        Ok(())
    }

    pub fn finish(mut self) -> Result<PackedPart> {
        let mut part = self.part.take()?;
        part.write((self.xml + &self.tail).as_bytes())?;
        Ok(part.finish()?)
    }
}

enum Compressor {
    Idle(Box<PartWriter>),
    Busy(JoinHandle<io::Result<Box<PartWriter>>>),
    Taken,
}

impl Compressor {
    /// Waits until it has compressed all that it was given.
    fn take(&mut self) -> io::Result<Box<PartWriter>> {
        match mem::replace(self, Self::Taken) {
            Self::Idle(part) => Ok(part),
            Self::Busy(thread) => thread.join().unwrap_or_else(|it| resume_unwind(it)),
            Self::Taken => Err(io::Error::other("an earlier row could not be written")),
        }
    }
}
