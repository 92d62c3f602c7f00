//! Which servers a session uses, what each contender does to them, and what that costs in restarts.

use std::collections::BTreeMap;

use dbdyno_machines::Link;
use dbdyno_model::{Cell, Hardware};

use crate::{deployment::Deployment, machines::Machines, recipe::Recipe};

#[derive(Default)]
pub(crate) struct Arrangement {
    pub machines: Machines,
    pub deployments: Vec<Deployment>,
    /// By target: its place in `deployments`. Two targets may be databases of one server.
    pub places: BTreeMap<String, usize>,
    /// By contender.
    pub recipes: BTreeMap<String, Recipe>,
    pub stop_idle: bool,
}

impl Arrangement {
    pub fn place_of(&self, cell: &Cell) -> Option<usize> {
        self.places.get(&cell.target).copied()
    }

    pub fn hardware_of(&self, place: usize) -> impl Iterator<Item = &Hardware> {
        let names = self.deployments[place].machines.iter();
        names.filter_map(|name| Some(&self.machines.get(name)?.hardware))
    }

    pub fn links_of(&self, place: usize) -> Vec<(String, Link)> {
        let link = |name: &String| Some((name.clone(), self.machines.get(name)?.link.clone()));
        self.deployments[place].machines.iter().filter_map(link).collect()
    }

    /// The other servers on its machines, under whatever names those go.
    pub fn neighbours_of(&self, place: usize) -> Vec<usize> {
        let shares = |other: usize| {
            self.hardware_of(place)
                .any(|one| self.hardware_of(other).any(|it| it.is_same_machine(one)))
        };
        (0..self.deployments.len())
            .filter(|other| {
                *other != place
                    && !self.deployments[*other].primary().is_embedded()
                    && shares(*other)
            })
            .collect()
    }

    /// Those that are stopped while a run is on at `place`.
    pub fn idle_beside(&self, place: usize) -> Vec<usize> {
        if self.stop_idle { self.neighbours_of(place) } else { Vec::new() }
    }

    /// Whether going from one cell to the other restarts a server.
    pub fn restarts_between(&self, one: &Cell, other: &Cell) -> bool {
        let values = |cell: &Cell| self.recipes.get(&cell.contender).map(Recipe::restart_values);
        match self.place_of(one).zip(self.place_of(other)) {
            Some((here, there)) if here == there => values(one) != values(other),
            Some((here, there)) => self.idle_beside(here).contains(&there),
            None => false,
        }
    }

    /// How often the servers at `place` are started, as a session would do it.
    pub fn count_restarts(&self, place: usize, cells: &[&Cell]) -> u32 {
        let last_use = cells.iter().rposition(|cell| self.place_of(cell) == Some(place));
        let (mut count, mut values, mut is_stopped) = (0, Vec::new(), false);
        for (index, cell) in cells.iter().enumerate() {
            match self.place_of(cell) {
                Some(here) if here == place => {
                    let wanted = self
                        .recipes
                        .get(&cell.contender)
                        .map(Recipe::restart_values)
                        .unwrap_or_default();
                    let deployment = &self.deployments[place];
                    let chills = cell.is_cold()
                        && deployment.unstoppable().is_none()
                        && !deployment.primary().is_embedded();
                    let is_undone = Some(index) == last_use && !wanted.is_empty();
                    count += [is_stopped, wanted != values, chills, is_undone]
                        .map(u32::from)
                        .iter()
                        .sum::<u32>();
                    (values, is_stopped) = (wanted, false);
                }
                Some(other) => is_stopped |= self.idle_beside(other).contains(&place),
                None => {}
            }
        }
        count + u32::from(is_stopped)
    }
}
