//! What a diff is made of. Nothing here compares anything.

mod bridge;
mod cell;
mod change;
mod content;
mod edit;
mod edit_list;
mod fields;
mod finding;
mod flags;
mod impact;
mod json;
mod names;
mod operation;
mod projection;
mod results;
mod sheet;
mod summary;

pub use bridge::{Amount, Bridge, BridgeStep, OtherCause, StepStatus};
pub use cell::CellEdit;
pub use change::{Change, Evidence, Labels};
pub use content::{Content, Place};
pub use edit::{Edit, Edits};
pub use edit_list::EditList;
pub use fields::{FieldChange, describe_fields};
pub use finding::{Finding, FindingContext, FixEffect, Rule, Severity};
pub use flags::Flags;
pub use impact::{Impact, Output};
pub use names::{Action, Flag, PartOf};
pub use operation::{FormatEdit, FormatOrigin, LineCount, LineMove, Lines, ObjectEdit, Operation};
pub use operation::{Refresh, RuleOrder, ScriptEdit};
pub use results::{Doubt, MovedResult, ResultList, Results, SavedBy};
pub use sheet::{Appearance, SheetProperties, SheetRef};
pub use summary::Summary;
pub use xldiff_snapshot::Category;
