//! A clock that reads the same in both runs.

/// The least that a reading past the kept ones moves on by, so that a timed loop ends.
const MIN_STEP: f64 = 1e-3;

/// Gives real readings while there is room to keep them. From there on it ticks at their average
/// pace, which another run can work out from the readings alone.
pub(super) struct Clock {
    kept: Vec<f64>,
    limit: usize,
    given: usize,
    /// How far it has gone past the last kept reading.
    beyond: f64,
}

impl Clock {
    /// One that keeps at most `bytes` of readings.
    pub fn new(bytes: usize) -> Self {
        Self {
            limit: bytes / size_of::<f64>(),
            ..Self::repeating(Vec::new())
        }
    }

    /// One that gives what another gave.
    pub fn repeating(kept: Vec<f64>) -> Self {
        Self {
            limit: kept.len(),
            kept,
            given: 0,
            beyond: 0.0,
        }
    }

    pub fn kept(&self) -> &[f64] {
        &self.kept
    }

    pub fn read(&mut self, real: impl FnOnce() -> f64) -> f64 {
        if self.kept.len() < self.limit {
            self.kept.push(real());
        }
        if let Some(&reading) = self.kept.get(self.given) {
            (self.given, self.beyond) = (self.given + 1, 0.0);
            return reading;
        }
        let [first, last] = [self.kept.first(), self.kept.last()].map(|end| *end.unwrap_or(&0.0));
        self.beyond += ((last - first) / self.kept.len().max(1) as f64).max(MIN_STEP);
        last + self.beyond
    }

    /// The script has slept.
    pub fn pass(&mut self, seconds: f64) {
        self.beyond += seconds;
    }
}
