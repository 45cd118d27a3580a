//! The numbers in the searches' proofs: unsigned LEB128, seven bits a byte from the lowest, in at most nine bytes.

use std::io::{BufRead, ErrorKind};

use crate::model::{Error, Result};

/// The next byte of a proof.
#[inline]
pub fn byte(proof: &mut impl BufRead) -> Result<u8> {
    let mut byte = [0];
    match proof.read_exact(&mut byte) {
        Ok(()) => Ok(byte[0]),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Err(Error::rejected("the proof is cut short"))
        }
        Err(error) => Err(error.into()),
    }
}

/// The number whose bytes `next` gives.
#[inline(always)]
pub fn number(mut next: impl FnMut() -> Result<u8>) -> Result<u64> {
    let mut number = 0;
    for shift in (0..63).step_by(7) {
        let byte = next()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Error::rejected("a number in the proof is too long"))
}

/// The next number of a proof.
#[inline]
pub fn read(proof: &mut impl BufRead) -> Result<u64> {
    number(|| byte(proof))
}

/// Appends `number`.
#[inline]
pub fn push(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
