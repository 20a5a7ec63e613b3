//! Holds JSON to what a release gave: fields may be added, but none may go or change.

use serde_json::Value;

/// The folder of each release, oldest first.
pub const RELEASES: [&str; 2] = [
    concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/release-0.1.0"),
    concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/release-0.2.0"),
];

/// One line for each difference, which starts with its JSON pointer.
pub fn lost_fields(released: &Value, now: &Value) -> Vec<String> {
    let mut lost = Vec::new();
    look("", released, Some(now), &mut lost);
    lost
}

fn look(pointer: &str, released: &Value, now: Option<&Value>, lost: &mut Vec<String>) {
    match (released, now) {
        (_, None) => lost.push(format!("{pointer} is gone")),
        (Value::Object(released), Some(Value::Object(now))) => {
            for (name, value) in released {
                look(&format!("{pointer}/{name}"), value, now.get(name), lost);
            }
        }
        (Value::Array(released), Some(Value::Array(now))) if released.len() == now.len() => {
            for (index, value) in released.iter().enumerate() {
                look(&format!("{pointer}/{index}"), value, now.get(index), lost);
            }
        }
        // A difference of two large results has the rounding of both in its last digits.
        (Value::Number(released), Some(Value::Number(now)))
            if pointer.ends_with("/change")
                && released
                    .as_f64()
                    .zip(now.as_f64())
                    .is_some_and(|(a, b)| (a - b).abs() <= 1e-12 * a.abs()) => {}
        (_, Some(now)) if released != now => {
            lost.push(format!("{pointer} was {released}, and is {now}"));
        }
        _ => {}
    }
}

#[test]
fn a_new_field_is_no_loss_but_a_changed_or_missing_one_is() {
    let released = serde_json::json!({"list": [{"kept": 1, "changed": 2, "gone": null}]});
    let now = serde_json::json!({"list": [{"kept": 1, "changed": 3, "new": 4}]});
    assert_eq!(
        lost_fields(&released, &now),
        ["/list/0/changed was 2, and is 3", "/list/0/gone is gone"]
    );
}
