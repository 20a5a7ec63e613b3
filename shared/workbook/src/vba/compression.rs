//! The run-length compression of VBA's streams (MS-OVBA 2.4.1).

use std::ops::Range;

use xldiff_package::ReadError;
use xldiff_package::bytes::Bytes;

use crate::limits::VBA_BYTES;

const CHUNK: usize = 4096;

/// Where expanded bytes go: into a vector, or only into a count.
trait Sink {
    fn size(&self) -> usize;
    fn append(&mut self, bytes: &[u8]);
    /// Appends earlier bytes again. They may reach into those that this appends.
    fn repeat(&mut self, earlier: Range<usize>);
}

impl Sink for Vec<u8> {
    fn size(&self) -> usize {
        self.len()
    }

    fn append(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    fn repeat(&mut self, earlier: Range<usize>) {
        earlier.for_each(|index| self.push(self[index]));
    }
}

impl Sink for usize {
    fn size(&self) -> usize {
        *self
    }

    fn append(&mut self, bytes: &[u8]) {
        *self += bytes.len();
    }

    fn repeat(&mut self, earlier: Range<usize>) {
        *self += earlier.len();
    }
}

/// Expands a container.
pub fn expand(container: &[u8]) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    walk(container, &mut bytes, &mut 0)?;
    Ok(bytes)
}

/// Checks a container without expanding it, and adds the size that it would have to `spent`, the
/// count for the whole project. Gives whether it keeps every rule: ovba panics on some that do not.
pub fn is_regular(container: &[u8], spent: &mut u64) -> Result<bool, ReadError> {
    walk(container, &mut 0usize, spent)
}

fn walk(container: &[u8], output: &mut impl Sink, spent: &mut u64) -> Result<bool, ReadError> {
    let invalid = || ReadError::damaged("its compressed code is invalid");
    let mut input = Bytes(container.strip_prefix(&[1]).ok_or_else(invalid)?);
    let mut is_regular = true;
    while input.0.iter().any(|&byte| byte != 0) {
        let header = input.u16()?;
        if header >> 12 & 0b111 != 0b011 {
            return Err(invalid());
        }
        let size = usize::from(header & 0xFFF) + 1;
        is_regular &= size <= input.0.len();
        let chunk = input.take(size.min(input.0.len()))?;
        let before = output.size();
        if header & 0x8000 == 0 {
            output.append(chunk);
        } else {
            walk_chunk(Bytes(chunk), output).ok_or_else(invalid)?;
        }
        *spent += (output.size() - before) as u64;
        VBA_BYTES.check(*spent)?;
    }
    Ok(is_regular && input.is_empty())
}

fn walk_chunk(mut chunk: Bytes, output: &mut impl Sink) -> Option<()> {
    let start = output.size();
    while let Ok(flags) = chunk.u8() {
        for bit in 0..8 {
            if chunk.is_empty() {
                break;
            }
            if flags >> bit & 1 == 0 {
                output.append(chunk.take(1).ok()?);
                continue;
            }
            let written = Some(output.size() - start).filter(|&written| written <= CHUNK)?;
            let token = usize::from(chunk.u16().ok()?);
            let length_bits = 16 - written.next_power_of_two().trailing_zeros().max(4);
            let from = start + written.checked_sub((token >> length_bits) + 1)?;
            output.repeat(from..from + (token & ((1 << length_bits) - 1)) + 3);
        }
    }
    Some(())
}
