//! A run's panels and histograms, from its digest if it is long and from its ticks if not.

use dbdyno_analysis::{Stretch, Tally, Timeline};
use dbdyno_model::{
    Latencies, PageLines, Panel, PanelLine, Problem, Result, Run, Setup, TimelineUpdate,
};

use super::overviews::Excerpt;
use crate::App;

/// One at a time, each with every second.
pub(crate) struct Panels<'a> {
    app: &'a App,
    run: &'a str,
    is_paged: bool,
    panels: std::vec::IntoIter<Panel>,
}

impl Panels<'_> {
    pub async fn next(&mut self) -> Result<Option<Panel>> {
        let Some(mut panel) = self.panels.next() else { return Ok(None) };
        if self.is_paged {
            self.app.fill(self.run, &mut panel, &Stretch::new(0.0, u32::MAX.into(), None)).await?;
        }
        Ok(Some(panel))
    }
}

impl App {
    /// The points on a panel's pages between two times. With `steps`, only the extremes of each.
    pub async fn panel_points(
        &self,
        run: &str,
        panel: &str,
        (from, to): (f64, f64),
        steps: Option<u32>,
    ) -> Result<Vec<PanelLine>> {
        if from > to {
            return Err(Problem::invalid("A stretch of a run cannot end before it begins."));
        }
        let stretch = Stretch::new(from, to, steps);
        if stretch.is_coarse()
            && let Some(edition) = self.store().digest_edition(run).await?
        {
            let excerpt =
                Excerpt { edition, panel: panel.into(), seconds: stretch.seconds.clone() };
            return self.overview(run, excerpt, &stretch).await;
        }
        self.paged_lines(run, panel, &stretch).await
    }

    /// If its `paging` is not 0, the panels are still to [`fill`](Self::fill).
    pub(crate) async fn timeline_of(&self, run: &Run, setup: &Setup) -> Result<TimelineUpdate> {
        // A full disk or a read-only store takes no digest, but its ticks can be read.
        if self.is_long(&run.id).await?
            && let Ok(update) = self.digested(&run.id).await
        {
            return Ok(update);
        }
        let mut timeline = Timeline::new(run, setup);
        self.store().tick_cursor(&run.id).read(|tick| _ = timeline.add(tick)).await?;
        Ok(timeline.take_update())
    }

    pub(crate) async fn panels_of<'a>(&'a self, run: &'a Run, setup: &Setup) -> Result<Panels<'a>> {
        let TimelineUpdate { panels, paging, .. } = self.timeline_of(run, setup).await?;
        Ok(Panels { app: self, run: &run.id, is_paged: paging != 0, panels: panels.into_iter() })
    }

    pub(crate) async fn fill(&self, run: &str, panel: &mut Panel, stretch: &Stretch) -> Result<()> {
        PanelLine::merge(&mut panel.lines, self.paged_lines(run, &panel.id, stretch).await?);
        Ok(())
    }

    pub(crate) async fn latencies_of(&self, run: &Run, setup: &Setup) -> Result<Latencies> {
        if self.is_long(&run.id).await?
            && self.digested(&run.id).await.is_ok()
            && let Some(latencies) = self.store().digest_latencies(&run.id).await?
        {
            return Ok(latencies);
        }
        let mut tally = Tally::new(run, setup);
        self.store().tick_cursor(&run.id).read(|tick| _ = tally.add(tick)).await?;
        Ok(tally.latencies())
    }

    async fn overview(&self, run: &str, of: Excerpt, stretch: &Stretch) -> Result<Vec<PanelLine>> {
        if let Some(page) = self.0.overviews.recall(&of) {
            return Ok(stretch.of_page(&page));
        }
        let pages = self.store().digest_pages(run, &of.panel, &of.seconds, true).await?;
        let Some(page) = PageLines::joined(pages) else { return Ok(Vec::new()) };
        let lines = stretch.of_page(&page);
        self.0.overviews.keep(of, page);
        Ok(lines)
    }

    async fn paged_lines(&self, run: &str, id: &str, stretch: &Stretch) -> Result<Vec<PanelLine>> {
        let pages = self.store().digest_pages(run, id, &stretch.seconds, stretch.is_coarse());
        Ok(stretch.of(pages.await?))
    }
}
