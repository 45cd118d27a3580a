//! Looking at the stop flag now and then, in passes over a graph that may be huge.

use crate::model::Control;

/// Steps between two looks: well under a millisecond, even if each misses the cache.
const STEPS: usize = 1 << 12;

pub struct Meter<'a> {
    control: &'a Control,
    steps: usize,
    stopped: bool,
}

impl<'a> Meter<'a> {
    pub fn new(control: &'a Control) -> Self {
        Self { control, steps: 0, stopped: false }
    }

    /// Counts one step and `more`. Once it has seen a stop, it gives `None`.
    #[inline]
    pub fn spend(&mut self, more: usize) -> Option<()> {
        self.steps += 1 + more;
        if self.steps > STEPS {
            (self.steps, self.stopped) = (0, self.control.stopped());
        }
        (!self.stopped).then_some(())
    }
}
