//! How long a watch is asked to last. A cut watch costs a list, so it must end before a proxy cuts it for being idle.

use std::time::Duration;

use tokio::time::Instant;

/// Rights are checked only when a watch starts, so this bounds how long a revoked one goes unnoticed.
const LONGEST: Duration = Duration::from_secs(55);
/// A watch that is cut sooner has some other fault.
const SHORTEST_IDLE_LIMIT: Duration = Duration::from_secs(10);
const ALIKE: Duration = Duration::from_secs(1);
const MARGIN: Duration = Duration::from_secs(3);

pub struct WatchLength {
    length: Duration,
    last_cut: Option<Cut>,
}

#[derive(Clone, Copy)]
struct Cut {
    at: Instant,
    age: Duration,
}

impl Default for WatchLength {
    fn default() -> Self {
        Self {
            length: LONGEST,
            last_cut: None,
        }
    }
}

impl WatchLength {
    pub fn seconds(&self) -> u32 {
        self.length.as_secs().try_into().unwrap_or(u32::MAX)
    }

    /// Two watches that are cut at the same age, one after the other, show a proxy's limit.
    pub fn note_cut(&mut self, began: Instant, at: Instant) {
        let age = at - began;
        if age < SHORTEST_IDLE_LIMIT || age > self.length {
            return;
        }
        if let Some(last) = self.last_cut {
            // One fault cuts many watches at once.
            if began < last.at {
                return;
            }
            if began < last.at + LONGEST && age.abs_diff(last.age) < ALIKE {
                self.length = age - MARGIN;
                tracing::info!(
                    seconds = self.seconds(),
                    "something cuts idle watches; asking for shorter ones"
                );
            }
        }
        self.last_cut = Some(Cut { at, age });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(watches: &[(u64, u64)]) -> u32 {
        let start = Instant::now();
        let mut length = WatchLength::default();
        for (began, cut) in watches {
            length.note_cut(
                start + Duration::from_secs(*began),
                start + Duration::from_secs(*cut),
            );
        }
        length.seconds()
    }

    #[test]
    fn only_cuts_in_a_row_at_one_age_shorten_the_watches() {
        assert_eq!(after(&[(0, 20), (0, 20), (21, 41)]), 17);
        assert_eq!(after(&[(0, 20), (0, 20)]), 55, "one fault");
        assert_eq!(after(&[(0, 20), (21, 50)]), 55, "two ages");
        assert_eq!(after(&[(0, 20), (900, 920)]), 55, "far apart");
        assert_eq!(after(&[(0, 1), (2, 3)]), 55, "closed at once");
        assert_eq!(after(&[(0, 60), (61, 121)]), 55, "silent");
    }
}
