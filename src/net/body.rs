//! A reply that is read into memory.

use std::io;

/// Never takes more memory than its limit, so a cap on memory is not hit before the limit is.
pub struct BoundedBody {
    bytes: Vec<u8>,
    megabytes: usize,
}

impl BoundedBody {
    pub fn new(megabytes: usize) -> Self {
        Self {
            bytes: Vec::new(),
            megabytes,
        }
    }

    /// Refuses a length past the limit, such as one that a server announces.
    pub fn check(&self, length: u64) -> io::Result<()> {
        if length > (self.megabytes as u64) << 20 {
            let message = format!("the reply passes the limit of {} MB", self.megabytes);
            return Err(io::Error::other(message));
        }
        Ok(())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl io::Write for BoundedBody {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let (length, limit) = (self.bytes.len(), self.megabytes);
        self.check((length + data.len()) as u64)?;
        if length + data.len() > self.bytes.capacity() {
            let capacity = (length + length / 2 + data.len()).min(limit << 20);
            self.bytes
                .try_reserve_exact(capacity - length)
                .map_err(|_| {
                    io::Error::other(format!(
                        "the reply does not fit in memory; the limit is {limit} MB"
                    ))
                })?;
        }
        self.bytes.extend_from_slice(data);
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn it_fills_up_to_its_limit_and_reserves_no_more() {
        let mut body = BoundedBody::new(1);
        (0..1024).for_each(|_| body.write_all(&[0; 1024]).unwrap());
        let error = body.write_all(&[0]).unwrap_err();
        assert_eq!(error.to_string(), "the reply passes the limit of 1 MB");
        assert_eq!(body.into_bytes().capacity(), 1 << 20);
    }
}
