//! Keeps restarts and reloads few.

use dbdyno_model::Cell;

/// Reorders each round (one repeat of one workload) in which some change of contender is costly.
/// There a contender does all its client counts in one go, and the one that ended the last round
/// begins the next. Contenders so still take turns, and in a different order each time.
pub(crate) fn group(
    cells: &mut [Cell],
    rounds: &[usize],
    is_costly: &dyn Fn(&Cell, &Cell) -> bool,
) {
    let (mut rest, mut last) = (cells, None::<String>);
    for length in rounds {
        let (round, later) = rest.split_at_mut(*length);
        let mut waiting: Vec<&Cell> = Vec::new();
        for cell in round.iter() {
            if waiting.iter().all(|first| first.contender != cell.contender) {
                waiting.push(cell);
            }
        }
        if waiting.iter().any(|one| waiting.iter().any(|other| is_costly(one, other))) {
            let start = waiting.iter().position(|cell| Some(&cell.contender) == last.as_ref());
            waiting.rotate_left(start.unwrap_or(0));
            let mut order = vec![waiting.remove(0)];
            while !waiting.is_empty() {
                let cheap = waiting.iter().position(|next| {
                    let current = order[order.len() - 1];
                    next.target == current.target && !is_costly(current, next)
                });
                order.push(waiting.remove(cheap.unwrap_or(0)));
            }
            let order: Vec<_> = order.into_iter().map(|cell| cell.contender.clone()).collect();
            round.sort_by_key(|cell| order.iter().position(|name| *name == cell.contender));
        }
        last = round.last().map(|cell| cell.contender.clone());
        rest = later;
    }
}
