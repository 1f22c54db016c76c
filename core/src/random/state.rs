//! A generator as bytes, in the layout of `torch.get_rng_state`, so that checkpoints cross over.
//!
//! ```text
//! offset  bytes
//! 0       8      the seed
//! 8       4      one more than the words that are left in the block
//! 12      4      1, for being seeded
//! 16      8      the position in the block, or 0 before the first draw
//! 24      4992   the block, 8 bytes to a word
//! 5016    8      dropout's counter, where PyTorch writes zero and reads nothing
//! 5024    8      the spare normal number
//! 5040    4      whether there is one
//! ```

use super::{Generator, Twister};

const LEN: usize = 5056;
const SEED: usize = 0;
const LEFT: usize = 8;
const IS_SEEDED: usize = 12;
const POSITION: usize = 16;
const BLOCK: usize = 24;
const MASKS: usize = BLOCK + 8 * Twister::WORDS;
const SPARE: usize = MASKS + 8;
const HAS_SPARE: usize = SPARE + 16;

impl Generator {
    /// What `torch.get_rng_state` gives for this stream.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; LEN];
        let mut put = |at: usize, field: u64| {
            bytes[at..][..8].copy_from_slice(&field.to_le_bytes());
        };
        let (block, position) = self.twister.state();
        let has_drawn = self.twister != Twister::new(self.seed as u32);
        put(SEED, self.seed);
        // Each of these two short fields is overwritten in its upper half by the next.
        put(LEFT, (Twister::WORDS + 1 - position) as u64);
        put(IS_SEEDED, 1);
        put(POSITION, if has_drawn { position as u64 } else { 0 });
        for (index, &word) in block.iter().enumerate() {
            put(BLOCK + 8 * index, word.into());
        }
        put(MASKS, self.masks);
        put(SPARE, self.spare_normal.map_or(0, f64::to_bits));
        put(HAS_SPARE, self.spare_normal.is_some().into());
        bytes
    }

    /// The stream that [`Generator::to_bytes`] or PyTorch saved, if these bytes are one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; LEN] = bytes.try_into().ok()?;
        let long = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| bytes[at + byte]));
        let short = |at: usize| long(at) as u32;
        let block = Vec::from_iter((BLOCK..MASKS).step_by(8).map(short));
        let position = (Twister::WORDS + 1).checked_sub(short(LEFT) as usize)?;
        (short(IS_SEEDED) != 0).then_some(Self {
            twister: Twister::from_state(&block, position)?,
            seed: long(SEED),
            spare_normal: (short(HAS_SPARE) != 0).then(|| f64::from_bits(long(SPARE))),
            masks: long(MASKS),
        })
    }
}
