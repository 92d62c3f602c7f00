//! The coarse lines of the panels that were last looked at, since a wide zoom would spend most of
//! its time unpacking their pages again.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use dbdyno_model::PageLines;

use crate::locked;

/// 24 MB, which holds a large screen's panels of twelve hours.
const MOST_POINTS: usize = 1_000_000;

/// What is wanted of a whole digest.
pub(super) struct Excerpt {
    pub edition: i64,
    pub panel: String,
    pub seconds: Range<f64>,
}

impl Excerpt {
    fn holds(&self, Self { edition, panel, seconds }: &Self) -> bool {
        (self.edition, &self.panel) == (*edition, panel)
            && self.seconds.start <= seconds.start
            && self.seconds.end >= seconds.end
    }
}

/// The one that was used last comes first.
#[derive(Default)]
pub(crate) struct Overviews(Mutex<Vec<(Excerpt, Arc<PageLines>)>>);

impl Overviews {
    pub(super) fn recall(&self, wanted: &Excerpt) -> Option<Arc<PageLines>> {
        let mut kept = locked(&self.0);
        let place = kept.iter().position(|(excerpt, _)| excerpt.holds(wanted))?;
        kept[..=place].rotate_right(1);
        Some(kept[0].1.clone())
    }

    pub(super) fn keep(&self, excerpt: Excerpt, mut page: PageLines) {
        page.lines.iter_mut().for_each(|line| line.points.shrink_to_fit());
        let (mut kept, mut room) = (locked(&self.0), MOST_POINTS);
        kept.retain(|(earlier, _)| !excerpt.holds(earlier));
        kept.insert(0, (excerpt, Arc::new(page)));
        kept.retain(|(_, page)| {
            let points = page.lines.iter().map(|line| line.points.len()).sum();
            room.checked_sub(points).inspect(|left| room = *left).is_some()
        });
    }
}

#[cfg(test)]
mod tests {
    use dbdyno_model::{PanelLine, PanelTopic};

    use super::*;

    fn excerpt(edition: i64, panel: &str, seconds: Range<f64>) -> Excerpt {
        Excerpt { edition, panel: panel.into(), seconds }
    }

    fn page(points: usize) -> PageLines {
        let line = PanelLine { label: "cpu".into(), points: vec![(0.0, None); points] };
        PageLines { topic: PanelTopic::Waits, lines: vec![line] }
    }

    #[test]
    fn lines_stand_in_only_for_their_own_digest_panel_and_seconds() {
        let overviews = Overviews::default();
        overviews.keep(excerpt(1, "waits", 30.0..90.0), page(1));
        assert!(overviews.recall(&excerpt(1, "waits", 60.0..90.0)).is_some());
        for (edition, panel, seconds) in [
            (2, "waits", 30.0..90.0),
            (1, "cpu", 30.0..90.0),
            (1, "waits", 0.0..90.0),
            (1, "waits", 30.0..120.0),
        ] {
            assert!(overviews.recall(&excerpt(edition, panel, seconds)).is_none());
        }
    }

    #[test]
    fn the_longest_unused_make_room_but_not_for_one_that_could_never_fit() {
        let (overviews, of) = (Overviews::default(), |edition| excerpt(edition, "waits", 0.0..1.0));
        overviews.keep(of(1), page(MOST_POINTS / 2));
        overviews.keep(of(2), page(MOST_POINTS / 2));
        overviews.recall(&of(1));
        overviews.keep(of(3), page(1));
        overviews.keep(of(4), page(MOST_POINTS + 1));
        let are_kept = [1, 2, 3, 4].map(|edition| overviews.recall(&of(edition)).is_some());
        assert_eq!(are_kept, [true, false, true, false]);
    }
}
