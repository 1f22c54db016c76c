//! MT19937, the Mersenne Twister under PyTorch's, Python's and numpy's older generators.
//!
//! All three save it as its block of words and a position in that, so both can be read and set.

const WORDS: usize = 624;
const MIDDLE: usize = 397;

/// Matsumoto and Nishimura's generator of 32-bit words.
#[derive(Clone, PartialEq, Eq)]
pub struct Twister {
    block: [u32; WORDS],
    position: usize,
}

impl Twister {
    /// The length of a block.
    pub const WORDS: usize = WORDS;

    /// Seeds it with one word, as PyTorch and numpy do.
    pub fn new(seed: u32) -> Self {
        let mut block = [seed; WORDS];
        for index in 1..WORDS {
            block[index] = mix(block[index - 1], 1_812_433_253).wrapping_add(index as u32);
        }
        let position = WORDS;
        Self { block, position }
    }

    /// Seeds it with any number of words, as Python does, and numpy for an array.
    pub fn with_key(key: &[u32]) -> Self {
        let mut twister = Self::new(19_650_218);
        let block = &mut twister.block;
        let keyed = (key.iter().zip(0..).cycle().take(WORDS.max(key.len())))
            .map(|(word, place)| Some(word.wrapping_add(place)));
        let rounds = keyed.chain([None; WORDS - 1]);
        for (addend, index) in rounds.zip((1..WORDS).cycle()) {
            let (factor, addend) = match addend {
                Some(addend) => (1_664_525, addend),
                None => (1_566_083_941, (index as u32).wrapping_neg()),
            };
            block[index] = (block[index] ^ mix(block[index - 1], factor)).wrapping_add(addend);
            if index == WORDS - 1 {
                block[0] = block[index];
            }
        }
        block[0] = 1 << 31;
        twister
    }

    /// The one that [`Twister::state`] described, if that is a state. A block of zeros is not: it
    /// would give zeros for ever, and a sampler that rejects them would never end.
    pub fn from_state(block: &[u32], position: usize) -> Option<Self> {
        let block: [u32; WORDS] = block.try_into().ok()?;
        let is_alive = block[0] >> 31 != 0 || block[1..].iter().any(|&word| word != 0);
        (is_alive && position <= WORDS).then_some(Self { block, position })
    }

    /// Its block, and how many of those words have been drawn.
    pub fn state(&self) -> (&[u32], usize) {
        (&self.block, self.position)
    }

    /// Draws 32 random bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        if self.position >= WORDS {
            self.twist();
        }
        let mut word = self.block[self.position];
        self.position += 1;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    /// Draws two words, of which the first is the high one.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) << 32 | u64::from(self.next_u32())
    }

    /// A number in `0..1` from two words, as Python and numpy make it.
    #[inline]
    pub fn next_f64(&mut self) -> f64 {
        let bits = u64::from(self.next_u32() >> 5) << 26 | u64::from(self.next_u32() >> 6);
        bits as f64 / (1_u64 << f64::MANTISSA_DIGITS) as f64
    }

    /// Makes the next block. No loop wraps around its end, so that each can be vectorised.
    fn twist(&mut self) {
        let block = &mut self.block;
        let mut step = |index: usize, next: usize, far: usize| {
            let joined = (block[index] & 0x8000_0000) | (block[next] & 0x7fff_ffff);
            block[index] = block[far] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        };
        for index in 0..WORDS - MIDDLE {
            step(index, index + 1, index + MIDDLE);
        }
        for index in WORDS - MIDDLE..WORDS - 1 {
            step(index, index + 1, index + MIDDLE - WORDS);
        }
        step(WORDS - 1, 0, MIDDLE - 1);
        self.position = 0;
    }
}

fn mix(word: u32, factor: u32) -> u32 {
    (word ^ (word >> 30)).wrapping_mul(factor)
}
