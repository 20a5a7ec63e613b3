//! The run-length compression of VBA's streams (MS-OVBA 2.4.1).

use xldiff_package::ReadError;
use xldiff_package::bytes::Bytes;

use crate::limits::VBA_BYTES;

const CHUNK: usize = 4096;

pub struct Expanded {
    pub bytes: Vec<u8>,
    /// Whether the container kept every rule. ovba panics on some that do not.
    pub regular: bool,
}

/// Expands a container. `spent` counts the bytes that the whole project has expanded to.
pub fn expand(container: &[u8], spent: &mut u64) -> Result<Expanded, ReadError> {
    let invalid = || ReadError::damaged("its compressed code is invalid");
    let mut input = Bytes(container.strip_prefix(&[1]).ok_or_else(invalid)?);
    let mut bytes = Vec::new();
    let mut regular = true;
    while input.0.iter().any(|&byte| byte != 0) {
        let header = input.u16()?;
        if header >> 12 & 0b111 != 0b011 {
            return Err(invalid());
        }
        let size = usize::from(header & 0xFFF) + 1;
        regular &= size <= input.0.len();
        let chunk = input.take(size.min(input.0.len()))?;
        let before = bytes.len();
        if header & 0x8000 == 0 {
            bytes.extend_from_slice(chunk);
        } else {
            expand_chunk(Bytes(chunk), &mut bytes).ok_or_else(invalid)?;
        }
        *spent += (bytes.len() - before) as u64;
        VBA_BYTES.check(*spent)?;
    }
    regular &= input.is_empty();
    Ok(Expanded { bytes, regular })
}

fn expand_chunk(mut chunk: Bytes, output: &mut Vec<u8>) -> Option<()> {
    let start = output.len();
    while let Ok(flags) = chunk.u8() {
        for bit in 0..8 {
            if chunk.is_empty() {
                break;
            }
            if flags >> bit & 1 == 0 {
                output.push(chunk.u8().ok()?);
                continue;
            }
            let written = Some(output.len() - start).filter(|&written| written <= CHUNK)?;
            let token = usize::from(chunk.u16().ok()?);
            let length_bits = 16 - written.next_power_of_two().trailing_zeros().max(4);
            let from = start + written.checked_sub((token >> length_bits) + 1)?;
            for index in from..from + (token & ((1 << length_bits) - 1)) + 3 {
                output.push(output[index]);
            }
        }
    }
    Some(())
}
