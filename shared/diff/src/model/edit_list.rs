//! Edits as JSON that can be read back and [applied](crate::apply).
//!
//! An entry of `diff_json` tells a reader what happened. This form holds all that it takes to do it again.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use super::sheet::Appearance;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub struct EditList(pub Vec<Operation>);

/// The operations on one sheet share its appearance, which is large, so each is written once.
#[derive(Serialize, Deserialize)]
struct Written {
    operations: Vec<Numbered>,
    appearances: Vec<Arc<Appearance>>,
}

#[derive(Serialize, Deserialize)]
struct Numbered {
    operation: Operation,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    appearances: Vec<usize>,
}

fn appearances(operation: &mut Operation) -> &mut [Arc<Appearance>] {
    use Operation::*;
    match operation {
        AddSheet { appearance, .. }
        | InsertLines { appearance, .. }
        | SortLines { appearance, .. }
        | SetLineState { appearance, .. } => std::slice::from_mut(appearance),
        SetFormats(edit) | ResizeLines(edit) => std::slice::from_mut(&mut edit.appearance),
        SetDefaultFormat { sheets, .. } => sheets,
        _ => &mut [],
    }
}

impl From<EditList> for Written {
    fn from(list: EditList) -> Self {
        let (mut all, mut numbers) = (Vec::new(), HashMap::new());
        let numbered = list.0.into_iter().map(|mut operation| {
            let own = appearances(&mut operation).iter().map(|appearance| {
                *numbers.entry(Arc::as_ptr(appearance)).or_insert_with(|| {
                    all.push(Arc::clone(appearance));
                    all.len() - 1
                })
            });
            Numbered {
                appearances: own.collect(),
                operation,
            }
        });
        Self {
            operations: numbered.collect(),
            appearances: all,
        }
    }
}

impl TryFrom<Written> for EditList {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let whole = |Numbered {
                         mut operation,
                         appearances: numbers,
                     }| {
            if let Operation::SetDefaultFormat { sheets, .. } = &mut operation {
                sheets.resize_with(numbers.len(), Arc::default);
            }
            for (index, own) in appearances(&mut operation).iter_mut().enumerate() {
                let shared = numbers
                    .get(index)
                    .and_then(|&it| written.appearances.get(it));
                *own = Arc::clone(shared.ok_or("an operation's appearance is missing")?);
            }
            Ok(operation)
        };
        written
            .operations
            .into_iter()
            .map(whole)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}
