//! Plain LZ77, as in MS-XCA 2.4. The crate that has it puts no bound on its output.

use xldiff_package::ReadError;
use xldiff_package::bytes::Bytes;

pub fn inflate(chunk: &[u8], size: usize) -> Result<Vec<u8>, ReadError> {
    let (mut input, mut output) = (Bytes(chunk), Vec::with_capacity(size));
    let (mut flags, mut flags_left) = (0, 0);
    let mut spare_nibble = None;
    while output.len() < size {
        if flags_left == 0 {
            (flags, flags_left) = (input.u32()?, 32);
        }
        flags_left -= 1;
        if flags >> flags_left & 1 == 0 {
            output.push(input.u8()?);
            continue;
        }
        let token = usize::from(input.u16()?);
        let length = match token & 7 {
            7 => long_length(&mut input, &mut spare_nibble)?,
            short => short,
        } + 3;
        let start = output.len().checked_sub((token >> 3) + 1);
        let start = start.filter(|_| output.len() + length <= size);
        let start = start.ok_or_else(|| ReadError::damaged("its compressed data is invalid"))?;
        // A copy may overlap what it writes.
        for index in start..start + length {
            output.push(output[index]);
        }
    }
    Ok(output)
}

/// A length goes on in half a byte, whose other half serves the next, then in a byte, then in two.
fn long_length(input: &mut Bytes, spare_nibble: &mut Option<u8>) -> Result<usize, ReadError> {
    let nibble = match spare_nibble.take() {
        Some(nibble) => nibble,
        None => {
            let both = input.u8()?;
            *spare_nibble = Some(both >> 4);
            both & 15
        }
    };
    if nibble < 15 {
        return Ok(7 + usize::from(nibble));
    }
    Ok(match input.u8()? {
        255 => input.u16()?.into(),
        byte => 7 + 15 + usize::from(byte),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two letters, and then a copy from two bytes back with these bytes for its length.
    fn copying(length: &[u8]) -> Vec<u8> {
        [&[0, 0, 0, 0x20, b'x', b'y'], length].concat()
    }

    #[test]
    fn a_copy_repeats_what_came_before_at_each_size_of_length() {
        for (length, size) in [
            (&[8 + 1, 0][..], 6),
            (&[8 + 7, 0, 2], 14),
            (&[8 + 7, 0, 15, 5], 32),
            (&[8 + 7, 0, 15, 255, 0xE3, 3], 1000),
        ] {
            assert_eq!(
                inflate(&copying(length), size).unwrap(),
                b"xy".repeat(size / 2)
            );
        }
    }

    #[test]
    fn a_copy_from_before_the_start_or_past_the_end_is_refused() {
        assert!(inflate(&copying(&[16 + 1, 0]), 6).is_err());
        assert!(inflate(&copying(&[8 + 6, 0]), 6).is_err());
    }
}
