//! Turns the sign-offs in an Excel report into a verdict.

use xldiff_annotate::SignOff;
use xldiff_history::approval::{EditNote, Verdict};

/// One rejected edit rejects the version, and it is approved only if every edit is accepted.
/// `name` is the approver's, whose initials count as "Accepted".
pub(super) fn verdict(
    sign_offs: &[SignOff],
    name: &str,
) -> Result<(Verdict, Vec<EditNote>), String> {
    let words = name
        .split('@')
        .take(1)
        .flat_map(|it| it.split([' ', '.', '-', '_']));
    let initials = String::from_iter(words.filter_map(|it| it.chars().next())).to_lowercase();
    let (mut verdicts, mut notes) = (Vec::new(), Vec::new());
    for line in sign_offs {
        let (verdict, word) = match &*line.word.to_lowercase().replace(['.', ' '], "") {
            "" if !line.is_edit => (Verdict::Approved, ""),
            "" => (Verdict::Comment, "Not signed off"),
            "question" | "?" => (Verdict::Comment, "Question"),
            "rejected" | "reject" | "no" => (Verdict::Rejected, "Rejected"),
            "accepted" | "accept" | "approved" | "ok" | "yes" => (Verdict::Approved, ""),
            word if word.len() > 1 && word == initials => (Verdict::Approved, ""),
            _ => {
                return Err(format!(
                    "cannot tell what {:?} in {} means; write Accepted, Rejected, Question or your own initials",
                    line.word, line.cell
                ));
            }
        };
        verdicts.push(verdict);
        let comment = Vec::from_iter(
            [word, &line.comment]
                .into_iter()
                .filter(|it| !it.is_empty()),
        )
        .join(": ");
        notes.extend((!comment.is_empty()).then(|| EditNote {
            place: line.place.clone(),
            comment,
        }));
    }
    if sign_offs
        .iter()
        .all(|it| it.word.is_empty() && it.comment.is_empty())
    {
        return Err("nothing in it is signed off; was it saved?".to_owned());
    }
    let is_signed = sign_offs.iter().any(|it| !it.word.is_empty());
    let gravest = [Verdict::Rejected, Verdict::Comment]
        .into_iter()
        .find(|it| verdicts.contains(it));
    Ok((
        gravest.unwrap_or(if is_signed {
            Verdict::Approved
        } else {
            Verdict::Comment
        }),
        notes,
    ))
}
