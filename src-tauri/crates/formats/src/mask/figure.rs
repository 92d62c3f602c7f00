//! Masks every word of a figure that is drawn. The keys by which it is edited stay.

use dbdyno_model::{FigureData, FigureLine, FigurePlot, FigurePoint, TimeFrame};

use super::Mask;

impl Mask {
    pub fn figure(&self, figure: &mut FigureData) {
        let FigureData { title, subtitle, plots, table, .. } = figure;
        let mut words = vec![title, subtitle, &mut table.caption];
        let FigureData { verdicts, notices, conditions, caveats, .. } = figure;
        words.extend([verdicts, notices, conditions, caveats].into_iter().flatten());
        words.extend(table.columns.iter_mut().map(|column| &mut column.title));
        words.extend(table.rows.iter_mut().flatten().map(|cell| &mut cell.text));
        for FigurePlot { title, x_label, x_names, y_label, lines, limits, time, .. } in plots {
            words.extend([title, x_label, y_label].into_iter().chain(x_names));
            words.extend(limits.iter_mut().map(|limit| &mut limit.label));
            if let Some(TimeFrame { marks, run, .. }) = time {
                words.extend(marks.iter_mut().flat_map(|mark| [&mut mark.label, &mut mark.detail]));
                words.extend(run);
            }
            for FigureLine { label, points, .. } in lines {
                words.push(label);
                for FigurePoint { failure, tag, verdict, note, .. } in points {
                    words.extend([failure, tag, verdict, note].into_iter().flatten());
                }
            }
        }
        for text in words {
            *text = self.text(text);
        }
    }
}
