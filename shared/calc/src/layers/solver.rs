//! Finds the order of calculation as it goes. A formula that reads a cell with no result yet is put
//! aside on a stack of our own, so a chain of any length takes no stack of the thread's.
//!
//! Cycles are found as in Tarjan's algorithm, among the cells that formulas really read.

use std::rc::Rc;

use xldiff_formula::Axis;
use xldiff_graph::Place;
use xldiff_snapshot::FillKind;

use super::layer::{Override, Source, View};
use super::reader::{Need, Reader};
use super::results::{Entry, State, Trail};
use super::standing::Calculated;
use crate::Scalar;
use crate::evaluator::{Evaluator, Mode};
use crate::operand::{Attempt, Operand, Reference, Stop};

/// Iteration goes on past Excel's tolerance while it is cheap, so that a what-if shows the effect
/// of its change and not where the iteration happened to stop.
const SETTLED: f64 = 1e-13;

enum Task {
    Need(Need),
    /// A formula that has been started, and is to be tried (again).
    Try {
        place: Place,
        order: u32,
        round: u32,
    },
}

/// A formula of a cycle that is still open, with its latest result.
struct Member {
    place: Place,
    order: u32,
    result: Calculated,
    /// How far its value moved in this round.
    change: f64,
}

struct Solver<'v> {
    view: View<'v>,
    first_order: u32,
    tasks: Vec<Task>,
    members: Vec<Member>,
}

impl<'v> View<'v> {
    /// Makes sure that a formula of this layer has its result.
    pub(super) fn calculate(self, place: Place) {
        if self.state(place) == State::Pending {
            self.satisfy([Need::Cell(place)]);
        }
    }

    fn state(self, place: Place) -> State {
        self.layer
            .results
            .borrow()
            .get(place)
            .map_or(State::Pending, |entry| entry.state)
    }

    fn satisfy(self, needs: impl IntoIterator<Item = Need>) {
        let mut solver = Solver {
            view: self,
            first_order: self.layer.started.get(),
            tasks: Vec::new(),
            members: Vec::new(),
        };
        for need in needs {
            solver.work_on(Task::Need(need));
            while let Some(task) = solver.tasks.pop() {
                solver.work_on(task);
            }
        }
    }

    /// Works out a formula from this layer's values, and keeps nothing of it.
    pub(super) fn try_out(self, place: Place) -> Calculated {
        loop {
            let mut reader = Reader::new(self, self.layer.started.get());
            match self.attempt(place, &mut reader) {
                Err(Stop::Waiting) => self.satisfy(reader.needs),
                result => return Calculated::new(result, reader),
            }
        }
    }

    fn attempt(self, place: Place, reader: &mut Reader<'v>) -> Attempt<Operand> {
        let (sheet, at) = place;
        let (workbook, cells) = (self.workbook, self.workbook.cells(sheet));
        let fill = cells.fill_from(at);
        let program = match (
            self.override_of(place),
            cells.get(at).and_then(|it| it.formula),
        ) {
            (Some(Override::Formula(program)), _) => Rc::clone(program),
            (None, Some(id)) => workbook.program(place, id),
            _ => return Err(Stop::unknown("the cell has no formula")),
        };
        reader.is_careful = workbook.careful.borrow().contains(&place);
        let outer_assumption = workbook.engine.swap_assumption(None);
        let result = workbook.budget.for_formula(|| {
            let range = fill
                .filter(|it| it.kind != FillKind::Spill)
                .map_or(at.into(), |it| it.range);
            let host = Reference { sheet, range };
            let result = match fill.map(|fill| fill.kind) {
                Some(FillKind::DataTable) if self.override_of(place).is_none() => {
                    self.data_table(&program, host, reader)
                }
                Some(_) => Evaluator::new(workbook, reader, host).formula(&program, Mode::Array),
                None => Evaluator::new(workbook, reader, host).formula(&program, Mode::Single),
            };
            self.shaped(place, crate::operand::caught(result)?)
        });
        reader.assumption = workbook.engine.swap_assumption(outer_assumption);
        result
    }
}

impl Solver<'_> {
    fn work_on(&mut self, task: Task) {
        match task {
            Task::Need(Need::Cell(place)) => self.start(place),
            Task::Need(Need::Range(cells)) => self.queue_next_row(cells),
            Task::Try {
                place,
                order,
                round,
            } => self.try_formula(place, order, round),
        }
    }

    fn start(&mut self, place: Place) {
        if self.view.state(place) == State::Pending {
            let order = self.view.layer.started.get();
            self.view.layer.started.set(order.saturating_add(1));
            self.view.layer.results.borrow_mut().entry(place).state = State::Open { order };
            self.try_formula(place, order, 1);
        }
    }

    /// Queues the pending formulas of the first row that has any, and the rest of the range under them.
    fn queue_next_row(&mut self, Reference { sheet, range }: Reference) {
        let rows = self
            .view
            .workbook
            .cells(sheet)
            .rows_between(range.first.row, range.last.row);
        for row in rows {
            let before = self.tasks.len();
            let cells = row.between(range.first.col, range.last.col).cells();
            self.view.workbook.budget.deduct(cells.len() as u64);
            for cell in cells.rev().filter(|cell| !cell.is_hardcoded()) {
                if let Source::Formula { view, anchor } =
                    self.view.source((sheet, cell.at), Some(cell))
                    && std::ptr::eq(view.layer, self.view.layer)
                    && view.state(anchor) == State::Pending
                {
                    self.tasks.push(Task::Need(Need::Cell(anchor)));
                }
            }
            if self.tasks.len() > before {
                if row.number < range.last.row {
                    let range = range.with_span(Axis::Row, (row.number + 1, range.last.row));
                    self.tasks
                        .insert(before, Task::Need(Need::Range(Reference { sheet, range })));
                }
                return;
            }
        }
    }

    fn try_formula(&mut self, place: Place, order: u32, round: u32) {
        let view = self.view;
        let mut reader = Reader::new(view, self.first_order);
        let result = view.attempt(place, &mut reader);
        let read_in_cycle = reader.cycle_from;
        let result = match result {
            Err(Stop::Waiting) => {
                self.tasks.push(Task::Try {
                    place,
                    order,
                    round,
                });
                return self
                    .tasks
                    .extend(reader.needs.into_iter().rev().map(Task::Need));
            }
            result => Calculated::new(result, reader),
        };
        // Cells that an earlier attempt waited for may have closed a cycle through this one.
        let later = self
            .members
            .iter()
            .rev()
            .take_while(|member| member.order > order);
        let through_others = later.filter_map(|member| match view.state(member.place) {
            State::Open { order: from } => Some(from),
            _ => None,
        });
        let Some(cycle_from) = read_in_cycle
            .into_iter()
            .chain(through_others.take(1))
            .min()
        else {
            return view.finish(place, result);
        };
        let change = view.hold(place, &result, cycle_from.min(order));
        self.members.push(Member {
            place,
            order,
            result,
            change,
        });
        if cycle_from >= order {
            self.close_cycle(place, order, round);
        }
    }

    /// `head` is the first of the cycle's cells to have been started.
    fn close_cycle(&mut self, head: Place, order: u32, round: u32) {
        let view = self.view;
        let count = self
            .members
            .iter()
            .rev()
            .take_while(|it| it.order >= order)
            .count();
        let members = self.members.split_off(self.members.len() - count);
        // `SUMIF` reads all of its range at once, but depends only on the cells that it adds up.
        let hasty = members.iter().filter(|it| it.result.could_read_less);
        if hasty.clone().next().is_some() {
            view.workbook
                .careful
                .borrow_mut()
                .extend(hasty.map(|it| it.place));
            for member in &members {
                *view.layer.results.borrow_mut().entry(member.place) = Entry::default();
            }
            return self.try_again(&members, head, order, round);
        }
        if round == 1 {
            let mut path = Vec::from_iter(members.iter().map(|it| (it.order, it.place)));
            path.sort_unstable();
            view.layer
                .cycles
                .borrow_mut()
                .push(path.into_iter().map(|it| it.1).collect());
        }
        let Some(iteration) = view.workbook.iteration else {
            return self.give_up(
                members,
                "it is part of a circular reference, and iterative calculation is off",
            );
        };
        let failure = members
            .iter()
            .find_map(|it| it.result.value.as_ref().err().cloned());
        if let Some(reason) = failure {
            return self.give_up(members, &reason);
        }
        let has_converged = members.iter().all(|it| it.change <= iteration.tolerance);
        let is_settled = members
            .iter()
            .all(|it| it.change <= SETTLED * it.result.largest);
        let mut trail = Trail::default();
        members
            .iter()
            .for_each(|member| trail.join(member.result.trail));
        // A cycle that nothing has changed, and that already stands still, keeps Excel's values.
        let stands_still = round == 1 && has_converged && !trail.is_fed;
        if stands_still || (has_converged && (is_settled || round >= iteration.most_rounds)) {
            for Member {
                place, mut result, ..
            } in members
            {
                result.trail = trail;
                let stored = view.stored_result(place).filter(|_| stands_still);
                if let (Some(stored), Ok(Operand::Scalar(value))) = (stored, &mut result.value) {
                    *value = stored;
                }
                view.finish(place, result);
            }
        } else if round >= iteration.most_rounds {
            self.give_up(
                members,
                "it is part of a circular reference that does not converge",
            );
        } else {
            self.try_again(&members, head, order, round + 1);
        }
    }

    fn try_again(&mut self, members: &[Member], head: Place, order: u32, round: u32) {
        let mut results = self.view.layer.results.borrow_mut();
        for member in members {
            results.entry(member.place).state = State::Pending;
        }
        results.entry(head).state = State::Open { order };
        self.tasks.push(Task::Try {
            place: head,
            order,
            round,
        });
    }

    fn give_up(&self, members: Vec<Member>, reason: &str) {
        let reason: Rc<str> = reason.into();
        for Member { place, result, .. } in members {
            let value = Err(Rc::clone(&reason));
            self.view.finish(place, Calculated { value, ..result });
        }
    }
}

impl View<'_> {
    /// Keeps the result of a cell in an open cycle for the others to read, and gives how far it moved.
    fn hold(self, place: Place, result: &Calculated, cycle_from: u32) -> f64 {
        let value = match &result.value {
            Ok(Operand::Scalar(value)) => value.clone(),
            Ok(Operand::Array(array)) => {
                self.layer
                    .arrays
                    .borrow_mut()
                    .insert(place, Rc::clone(array));
                array.get(0, 0).clone()
            }
            _ => Scalar::Empty,
        };
        let mut results = self.layer.results.borrow_mut();
        let entry = results.entry(place);
        let before = Some(std::mem::replace(&mut entry.value, value.clone()));
        let before = before
            .filter(|it| *it != Scalar::Empty)
            .or_else(|| self.stored_result(place));
        entry.state = State::Open { order: cycle_from };
        entry.trail = result.trail;
        match (before, value) {
            (Some(Scalar::Number(before)), Scalar::Number(now)) => (now - before).abs(),
            (before, now) if before.as_ref() == Some(&now) => 0.0,
            _ => f64::INFINITY,
        }
    }
}
